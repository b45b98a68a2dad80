# The model reader's libFuzzer target, with only the part of the core that loads and runs a model.

get_target_property(sources latentfit_core SOURCES)
list(FILTER sources INCLUDE REGEX
  "TARGET_OBJECTS|/(support|kernels|preprocess|runtime)/|/(products|model|linear_map|diagnostics|problem)\\.cpp")
set_target_properties(latentfit_core PROPERTIES SOURCES "${sources}")
# No model runs these, and they are slow to optimise.
set_source_files_properties(cpp/src/kernels/factorizations.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(fuzz_model_file cpp/tests/fuzz_model_file.cpp)
target_link_libraries(fuzz_model_file PRIVATE latentfit_core)
