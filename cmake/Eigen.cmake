# Sets eigen_dir and eigen_licenses. Eigen is looked for in LATENTFIT_EIGEN_DIR, the `eigency`
# build requirement, the copy in a source distribution, and then the system.

set(LATENTFIT_EIGEN_DIR "" CACHE PATH "A directory that holds Eigen/Core")
set(vendored "${PROJECT_SOURCE_DIR}/cpp/third_party/eigen")

set(from_python "")
if(Python_EXECUTABLE)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
      "import importlib.util as u; print(u.find_spec('eigency').submodule_search_locations[0])"
    OUTPUT_VARIABLE eigency_dir OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(eigency_dir)
    file(TO_CMAKE_PATH "${eigency_dir}/eigen" from_python)
  endif()
endif()

if(LATENTFIT_EIGEN_DIR)
  if(NOT EXISTS "${LATENTFIT_EIGEN_DIR}/Eigen/Core")
    message(FATAL_ERROR "LATENTFIT_EIGEN_DIR (${LATENTFIT_EIGEN_DIR}) does not hold Eigen/Core")
  endif()
  set(eigen_dir "${LATENTFIT_EIGEN_DIR}")
elseif(from_python AND EXISTS "${from_python}/Eigen/Core")
  set(eigen_dir "${from_python}")
elseif(EXISTS "${vendored}/Eigen/Core")
  set(eigen_dir "${vendored}")
else()
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Eigen 3.4 or later was not found. Install it, or set LATENTFIT_EIGEN_DIR.")
  endif()
  get_target_property(eigen_dir Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
endif()
message(STATUS "Eigen: ${eigen_dir}")
file(GLOB eigen_licenses "${eigen_dir}/COPYING.*")

if(SKBUILD_STATE STREQUAL "sdist" AND NOT eigen_dir STREQUAL vendored)
  file(REMOVE_RECURSE "${vendored}")
  file(COPY "${eigen_dir}/Eigen" ${eigen_licenses} DESTINATION "${vendored}")
endif()
