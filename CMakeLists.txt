cmake_minimum_required(VERSION 3.20...4.1)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(latentfit VERSION ${version} LANGUAGES CXX)

option(LATENTFIT_WERROR "Treat compiler warnings as errors" OFF)
option(LATENTFIT_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Link-time optimisation would mix code built for different instruction sets.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
endif()
find_package(Threads REQUIRED)
include(cmake/Eigen.cmake)
if(SKBUILD_STATE STREQUAL "sdist")
  return()
endif()

add_library(latentfit_options INTERFACE)
target_include_directories(latentfit_options INTERFACE cpp/src)
target_include_directories(latentfit_options SYSTEM INTERFACE "${eigen_dir}")
target_compile_definitions(latentfit_options INTERFACE EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)
if(MSVC)
  target_compile_options(latentfit_options INTERFACE
    /W3 /bigobj $<$<BOOL:${LATENTFIT_WERROR}>:/WX>)
else()
  target_compile_options(latentfit_options INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -fno-math-errno
    $<$<BOOL:${LATENTFIT_WERROR}>:-Werror>)
endif()

add_library(latentfit_core STATIC
  cpp/src/support/job.cpp
  cpp/src/support/matrix.cpp
  cpp/src/support/threads.cpp
  cpp/src/kernels/dispatch.cpp
  cpp/src/linalg/factors.cpp
  cpp/src/linalg/gram.cpp
  cpp/src/linalg/products.cpp
  cpp/src/linalg/tridiagonal.cpp
  cpp/src/regression/components.cpp
  cpp/src/regression/composites.cpp
  cpp/src/regression/cross_validate.cpp
  cpp/src/regression/diagnostics.cpp
  cpp/src/regression/errors.cpp
  cpp/src/regression/extraction.cpp
  cpp/src/regression/fit.cpp
  cpp/src/regression/fold_runner.cpp
  cpp/src/regression/linear_map.cpp
  cpp/src/regression/model.cpp
  cpp/src/regression/operators.cpp
  cpp/src/regression/permutation.cpp
  cpp/src/regression/pls_components.cpp
  cpp/src/regression/principal_components.cpp
  cpp/src/regression/problem.cpp
  cpp/src/regression/routes.cpp
)
target_link_libraries(latentfit_core PUBLIC latentfit_options Threads::Threads)
target_compile_definitions(latentfit_core PUBLIC Eigen=lf_eigen)
include(cmake/Kernels.cmake)

if(SKBUILD)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS
    cpp/bindings/analysis.cpp
    cpp/bindings/arrays.cpp
    cpp/bindings/config.cpp
    cpp/bindings/long_call.cpp
    cpp/bindings/model.cpp
    cpp/bindings/module.cpp
    cpp/bindings/validation.cpp
  )
  target_link_libraries(_core PRIVATE latentfit_core)
  target_compile_definitions(_core PRIVATE
    LF_VERSION="${PROJECT_VERSION}"
    LF_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  install(TARGETS _core DESTINATION latentfit)
  install(FILES ${eigen_licenses} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/eigen")
endif()

if(LATENTFIT_TESTS)
  enable_testing()
  add_executable(test_engine cpp/tests/test_engine.cpp)
  target_link_libraries(test_engine PRIVATE latentfit_core)
  add_test(NAME engine COMMAND test_engine)
endif()
