# A program and two plugins, all with hidden symbols, against an installed solo.
cmake_minimum_required(VERSION 3.22)
project(plugins LANGUAGES CXX)

find_package(solo 0.2 REQUIRED)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror)

add_library(plugin_code OBJECT plugin.cpp)
target_link_libraries(plugin_code PUBLIC solo::solo)
foreach(plugin first second sealed)
  add_library(${plugin} MODULE)
  target_link_libraries(${plugin} PRIVATE plugin_code)
endforeach()

# It exports one name, so the loader can really unload it.
file(CONFIGURE OUTPUT sealed.map CONTENT "{ global: the_plugin; local: *; };\n")
target_link_options(sealed PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/sealed.map)

add_library(host_code OBJECT host.cpp)
target_link_libraries(host_code PUBLIC solo::solo ${CMAKE_DL_LIBS})

enable_testing()
function(add_host name copies)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE host_code)
  add_test(NAME ${name}
    COMMAND ${name} ${copies} $<TARGET_FILE:first> $<TARGET_FILE:second> $<TARGET_FILE:sealed>)
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

get_target_property(type solo::solo TYPE)
if(type STREQUAL "SHARED_LIBRARY")
  add_host(host one-copy)
else()
  add_host(host several-copies)
  # The plugins' copies give way to one that the program exports.
  add_host(exporting_host one-copy)
  set_target_properties(exporting_host PROPERTIES ENABLE_EXPORTS ON)
endif()
