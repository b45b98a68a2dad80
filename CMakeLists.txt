cmake_minimum_required(VERSION 3.20...4.1)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(latentfit VERSION ${version} LANGUAGES CXX)

option(LATENTFIT_WERROR "Treat compiler warnings as errors" OFF)
option(LATENTFIT_TESTS "Build the C++ tests" OFF)
option(LATENTFIT_WIDE_KERNELS "On x86-64, build the AVX2 and AVX-512 kernels too" ON)
option(LATENTFIT_FUZZ "Build only the model reader's libFuzzer target; needs Clang" OFF)
set(LATENTFIT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
if(LATENTFIT_FUZZ)
  set(LATENTFIT_SANITIZE fuzzer,address,undefined)
  set(LATENTFIT_WIDE_KERNELS OFF)
endif()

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
  target_compile_definitions(latentfit_options INTERFACE NOMINMAX _CRT_SECURE_NO_WARNINGS)
  target_compile_options(latentfit_options INTERFACE
    /W3 /bigobj /utf-8 /permissive- /Zc:__cplusplus
    $<$<BOOL:${LATENTFIT_WERROR}>:/WX>)
else()
  target_compile_options(latentfit_options INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -fno-math-errno
    $<$<BOOL:${LATENTFIT_WERROR}>:-Werror>)
endif()

if(MINGW)
  target_compile_options(latentfit_options INTERFACE -Wa,-mbig-obj)
endif()

if(LATENTFIT_SANITIZE)
  add_compile_options(-fsanitize=${LATENTFIT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${LATENTFIT_SANITIZE})
endif()

# Parsing these takes most of a file's time. A compiler cache does better without them.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()
set(common_headers <Eigen/Core> <chrono> <map> <memory> <optional> <span> <sstream> <thread>)

add_library(latentfit_core STATIC
  cpp/src/support/distributions.cpp
  cpp/src/support/files.cpp
  cpp/src/support/job.cpp
  cpp/src/support/matrix.cpp
  cpp/src/support/memory.cpp
  cpp/src/support/threads.cpp
  cpp/src/kernels/dispatch.cpp
  cpp/src/linalg/factors.cpp
  cpp/src/linalg/gram.cpp
  cpp/src/linalg/products.cpp
  cpp/src/linalg/quantiles.cpp
  cpp/src/linalg/tridiagonal.cpp
  cpp/src/regression/components.cpp
  cpp/src/regression/composites.cpp
  cpp/src/regression/condensed_fit.cpp
  cpp/src/regression/condenser.cpp
  cpp/src/regression/cross_validate.cpp
  cpp/src/regression/diagnostics.cpp
  cpp/src/regression/errors.cpp
  cpp/src/regression/extraction.cpp
  cpp/src/regression/fit.cpp
  cpp/src/regression/fold_runner.cpp
  cpp/src/regression/linear_map.cpp
  cpp/src/regression/missing.cpp
  cpp/src/regression/model.cpp
  cpp/src/regression/operators.cpp
  cpp/src/regression/permutation.cpp
  cpp/src/regression/pls_components.cpp
  cpp/src/regression/predictions.cpp
  cpp/src/regression/principal_components.cpp
  cpp/src/regression/problem.cpp
  cpp/src/regression/replicates.cpp
  cpp/src/regression/routes.cpp
  cpp/src/preprocess/axis.cpp
  cpp/src/preprocess/baseline.cpp
  cpp/src/preprocess/channels.cpp
  cpp/src/preprocess/filters.cpp
  cpp/src/preprocess/recipe.cpp
  cpp/src/preprocess/scaling.cpp
  cpp/src/preprocess/standardization.cpp
  cpp/src/preprocess/step.cpp
  cpp/src/preprocess/trends.cpp
  cpp/src/runtime/calibration.cpp
  cpp/src/runtime/container.cpp
  cpp/src/runtime/discriminant.cpp
  cpp/src/runtime/model_file.cpp
  cpp/src/calibration/calibrate.cpp
  cpp/src/calibration/fold_spectra.cpp
  cpp/src/calibration/groups.cpp
  cpp/src/calibration/limits.cpp
  cpp/src/calibration/search.cpp
  cpp/src/calibration/selection.cpp
  cpp/src/calibration/splitting.cpp
  cpp/src/calibration/transfer.cpp
)
target_link_libraries(latentfit_core PUBLIC $<BUILD_INTERFACE:latentfit_options> Threads::Threads)
target_compile_definitions(latentfit_core PUBLIC
  $<BUILD_INTERFACE:Eigen=lf_eigen> $<BUILD_INTERFACE:LF_VERSION="${PROJECT_VERSION}">)
target_precompile_headers(latentfit_core PRIVATE ${common_headers})
include(cmake/Kernels.cmake)
if(LATENTFIT_FUZZ)
  include(cmake/Fuzz.cmake)
  return()
endif()
include(cmake/Library.cmake)
add_subdirectory(cpp/src/text)
add_subdirectory(cpp/src/path)

if(SKBUILD)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS
    cpp/bindings/analysis.cpp
    cpp/bindings/arrays.cpp
    cpp/bindings/calibration.cpp
    cpp/bindings/chunks.cpp
    cpp/bindings/config.cpp
    cpp/bindings/inference.cpp
    cpp/bindings/long_call.cpp
    cpp/bindings/missing.cpp
    cpp/bindings/model.cpp
    cpp/bindings/module.cpp
    cpp/bindings/path.cpp
    cpp/bindings/path_problem.cpp
    cpp/bindings/path_studies.cpp
    cpp/bindings/preprocess.cpp
    cpp/bindings/search.cpp
    cpp/bindings/text.cpp
    cpp/bindings/validation.cpp
  )
  target_link_libraries(_core PRIVATE latentfit_text latentfit_core)
  target_precompile_headers(_core PRIVATE ${common_headers} <pybind11/numpy.h>)
  target_compile_definitions(_core PRIVATE
    LF_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  install(TARGETS _core DESTINATION latentfit)
  install(FILES ${eigen_licenses} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/eigen")
endif()

if(LATENTFIT_TESTS)
  enable_testing()
  add_subdirectory(cpp/tests)
endif()
