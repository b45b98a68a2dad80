# The C library, shared and static, and what `find_package` and pkg-config need to find it.

include(CMakePackageConfigHelpers)
if(SKBUILD)
  set(CMAKE_INSTALL_INCLUDEDIR latentfit/include)
  set(CMAKE_INSTALL_LIBDIR latentfit/lib)
  set(CMAKE_INSTALL_BINDIR latentfit/lib)
endif()
include(GNUInstallDirs)

set(interface_sources cpp/src/capi/building.cpp cpp/src/capi/running.cpp)

# The static library is the core itself. A C program has to be told of the C++ runtime.
target_sources(latentfit_core PRIVATE ${interface_sources})
set(runtime_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime_libraries INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES runtime_libraries)
target_link_libraries(latentfit_core INTERFACE "$<INSTALL_INTERFACE:${runtime_libraries}>")
set_target_properties(latentfit_core PROPERTIES
  EXPORT_NAME static OUTPUT_NAME $<IF:$<BOOL:${MSVC}>,latentfit_static,latentfit>)

add_library(latentfit SHARED ${interface_sources})
target_link_libraries(latentfit PRIVATE latentfit_core)
target_compile_definitions(latentfit PRIVATE LF_BUILDING_SHARED)
if(NOT SKBUILD)
  set_target_properties(latentfit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
endif()
if(APPLE)
  target_link_options(latentfit PRIVATE "LINKER:-exported_symbol,_lf_*")
elseif(NOT WIN32)
  # Pool threads outlive dlclose, so the code has to stay loaded.
  file(WRITE "${PROJECT_BINARY_DIR}/exports.map" "{ global: lf_*; local: *; };\n")
  target_link_options(latentfit PRIVATE
    "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map" "LINKER:-z,nodelete")
endif()

foreach(target latentfit latentfit_core)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/latentfit)
install(TARGETS latentfit latentfit_core EXPORT latentfit)
install(EXPORT latentfit NAMESPACE latentfit:: FILE targets.cmake DESTINATION ${config_dir})
install(FILES cpp/include/latentfit.h cpp/include/latentfit.hpp TYPE INCLUDE)
write_basic_package_version_file(latentfit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/latentfit-config.cmake ${PROJECT_BINARY_DIR}/latentfit-config-version.cmake
  DESTINATION ${config_dir})

file(RELATIVE_PATH include_from_pc "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/${CMAKE_INSTALL_INCLUDEDIR}")
list(TRANSFORM runtime_libraries PREPEND -l)
list(JOIN runtime_libraries " " runtime_flags)
configure_file(cmake/latentfit.pc.in latentfit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/latentfit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
