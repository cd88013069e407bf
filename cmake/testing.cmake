# The functions that folders under tests/ use. CONTRIBUTING.md shows them in use.

if(SOLO_GOOGLETEST_SOURCE)
  include(${CMAKE_CURRENT_LIST_DIR}/googletest.cmake)
else()
  find_package(GTest CONFIG QUIET)
endif()
if(NOT TARGET GTest::gtest)
  solo_leave_out("the tests" "GoogleTest")
  return()
endif()

# What every test is compiled with. Qt forces -fPIC on its users, and a precompiled header serves
# only the code model that it was built for, so all tests use that one.
add_library(solo_test_base INTERFACE)
target_include_directories(solo_test_base INTERFACE tests)
target_link_libraries(solo_test_base INTERFACE solo::solo GTest::gtest)
if(NOT WIN32)
  target_compile_options(solo_test_base INTERFACE -fPIC)
endif()

file(CONFIGURE OUTPUT test_pch.cpp CONTENT "")
add_library(solo_test_pch OBJECT ${PROJECT_BINARY_DIR}/test_pch.cpp)
target_link_libraries(solo_test_pch PRIVATE solo_test_base)
target_precompile_headers(solo_test_pch PRIVATE <gtest/gtest.h> <solo/solo.hpp> <solo/testing.hpp>)

# Makes <target> part of tests-<folder>, and gives the name of that folder of tests/.
function(_solo_join_folder target out_folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  if(NOT TARGET tests-${folder})
    add_custom_target(tests-${folder})
  endif()
  add_dependencies(tests-${folder} ${target})
  set(${out_folder} ${folder} PARENT_SCOPE)
endfunction()

# solo_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [TIMEOUT <seconds>]
#               [ENVIRONMENT <name=value>...] [NO_PCH])
# One GoogleTest executable and one ctest entry, both called <name>.
function(solo_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_PCH" "TIMEOUT" "SOURCES;LIBRARIES;ENVIRONMENT")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 120)
  endif()
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    math(EXPR arg_TIMEOUT "${arg_TIMEOUT} * 5")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE solo_test_base ${arg_LIBRARIES} GTest::gtest_main)
  if(NOT arg_NO_PCH)
    target_precompile_headers(${name} REUSE_FROM solo_test_pch)
  endif()
  _solo_join_folder(${name} folder)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    LABELS ${folder} TIMEOUT ${arg_TIMEOUT} ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# solo_add_compile_fail_test(<name> SOURCE <file> CASES <macro> <regex> [<macro> <regex>]...
#                            [LIBRARIES <target>...] [OLD_GCC_ONLY])
# The build compiles <file> as it stands. Each case is a ctest entry, <name>.<macro>, which passes
# if defining <macro> makes the compiler fail with a message that matches <regex>.
# OLD_GCC_ONLY limits the cases to g++ 12. MSVC and cross compilers run none.
function(solo_add_compile_fail_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OLD_GCC_ONLY" "SOURCE" "CASES;LIBRARIES")
  add_library(${name} OBJECT ${arg_SOURCE})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE solo::solo ${arg_LIBRARIES})
  _solo_join_folder(${name} folder)

  # Source lines are kept out of the diagnostics, where they could match in place of the message.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(no_source_lines -fno-diagnostics-show-caret)
  else()
    set(no_source_lines -fno-caret-diagnostics)
  endif()
  if(MSVC OR CMAKE_CROSSCOMPILING OR (arg_OLD_GCC_ONLY AND NOT solo_is_old_gcc))
    return()
  endif()

  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${solo_library_flags}")
  while(arg_CASES)
    list(POP_FRONT arg_CASES macro regex)
    add_test(NAME ${name}.${macro} COMMAND ${CMAKE_COMMAND}
      "-DCOMPILER=${CMAKE_CXX_COMPILER};${flags};-std=c++20;-fsyntax-only;${no_source_lines}"
      "-DINCLUDES=$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>"
      "-DDEFINITIONS=${macro};$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>"
      "-DSOURCE=${arg_SOURCE}" "-DEXPECTED=${regex}"
      -P ${PROJECT_SOURCE_DIR}/cmake/expect_compile_error.cmake)
    set_tests_properties(${name}.${macro} PROPERTIES LABELS "${folder};compile-fail" TIMEOUT 120)
  endwhile()
endfunction()

# solo_add_program_test(<name> SCRIPT <python file> PROGRAM <target>)
# A script that runs a whole program, whose path is its first argument.
function(solo_add_program_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCRIPT;PROGRAM" "")
  find_package(Python3 QUIET COMPONENTS Interpreter)
  if(NOT Python3_FOUND)
    solo_leave_out(${name} "Python 3")
    return()
  endif()
  _solo_join_folder(${arg_PROGRAM} folder)
  add_test(NAME ${name} COMMAND
    Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${arg_SCRIPT} $<TARGET_FILE:${arg_PROGRAM}>)
  set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 180)
endfunction()
