# Only the Python extension reads text, so the C library does not carry this.
if(SKBUILD)
  add_library(latentfit_text STATIC delimited.cpp)
  target_link_libraries(latentfit_text PRIVATE latentfit_core)
endif()
