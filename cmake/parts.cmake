# The optional parts of the project: how they are found, left out and packaged.

set(SOLO_INSTALL_CMAKEDIR ${CMAKE_INSTALL_LIBDIR}/cmake/solo)

# solo_add_parts(<glob>)
# Adds each matching folder that has a CMakeLists.txt, in alphabetical order.
function(solo_add_parts pattern)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${pattern}/CMakeLists.txt)
  list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "" OUTPUT_VARIABLE folders)
  list(SORT folders)
  foreach(folder IN LISTS folders)
    if(folder MATCHES "^src/" AND NOT PROJECT_IS_TOP_LEVEL AND NOT SOLO_INSTALL)
      # A consumer compiles only the components that it links.
      add_subdirectory(${folder} EXCLUDE_FROM_ALL)
    else()
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# solo_leave_out(<part> <what it needs>)
# Says that a part is not built, or fails under SOLO_REQUIRE_ALL. The caller then returns.
function(solo_leave_out part needs)
  if(SOLO_REQUIRE_ALL)
    message(FATAL_ERROR "solo: ${part} needs ${needs}; see tools/install-packages")
  endif()
  message(STATUS "solo: leaving out ${part}, which needs ${needs}")
endfunction()

# solo_add_component(<name> <target> [DEPENDS "<find_package arguments>"...] [FIND_MODULES <file>...])
# Offers <target> as solo::<name>, here and through find_package(solo COMPONENTS <name>).
# DEPENDS is repeated on the consumer's machine, with FIND_MODULES on its module path.
function(solo_add_component name target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEPENDS;FIND_MODULES")
  add_library(solo::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    solo_set_library_properties(${target})
  endif()
  if(NOT SOLO_INSTALL)
    return()
  endif()

  set(loader ${CMAKE_CURRENT_BINARY_DIR}/solo-component-${name}.cmake)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/solo-component.cmake.in ${loader} @ONLY)
  install(TARGETS ${target} EXPORT solo-${name}-targets)
  install(EXPORT solo-${name}-targets NAMESPACE solo:: DESTINATION ${SOLO_INSTALL_CMAKEDIR})
  install(FILES ${loader} ${arg_FIND_MODULES} DESTINATION ${SOLO_INSTALL_CMAKEDIR})
endfunction()
