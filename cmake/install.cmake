# Installs the core with its CMake package and pkg-config file. Both can be moved with the prefix.

include(CMakePackageConfigHelpers)

install(TARGETS solo EXPORT solo-targets)
install(EXPORT solo-targets NAMESPACE solo:: DESTINATION ${SOLO_INSTALL_CMAKEDIR})
install(DIRECTORY include/solo TYPE INCLUDE)
# A program must agree with the library on the size of handles; see old_gcc.hpp.
file(CONFIGURE OUTPUT installed_layout.hpp
  CONTENT "#pragma once\n\n#define SOLO_SPOT_BYTE_COPIES ${solo_is_old_gcc}\n")
install(FILES ${PROJECT_BINARY_DIR}/installed_layout.hpp
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/solo/job/detail)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/solo)
install(FILES tools/gdb/solo_printers.py DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/solo/gdb)

write_basic_package_version_file(solo-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/solo-config.cmake cmake/solo-compiler.cmake cmake/solo-old-gcc.cmake
  cmake/solo-emscripten.cmake ${PROJECT_BINARY_DIR}/solo-config-version.cmake
  DESTINATION ${SOLO_INSTALL_CMAKEDIR})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE solo_pc_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE solo_prefix_to_includedir)
get_property(solo_pc_definitions TARGET solo PROPERTY INTERFACE_COMPILE_DEFINITIONS)
list(TRANSFORM solo_pc_definitions PREPEND -D)
list(JOIN solo_pc_definitions " " solo_pc_definitions)
configure_file(cmake/solo.pc.in solo.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/solo.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
