if(NOT TARGET solo-lint OR NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  return()
endif()
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  solo_leave_out("the tests of the lints" "Python 3.9 or later")
  return()
endif()

add_custom_target(tests-lint DEPENDS solo-lint)

# Where there are install rules, the tests load the plugin from an installation.
set(plugin $<TARGET_FILE:solo-lint>)
if(SOLO_INSTALL AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  set(plugin ${prefix}/${CMAKE_INSTALL_LIBDIR}/solo/$<TARGET_FILE_NAME:solo-lint>)
  add_test(NAME lint.install COMMAND ${CMAKE_COMMAND}
    --install ${PROJECT_BINARY_DIR} --component lint --prefix ${prefix})
  set_tests_properties(lint.install PROPERTIES LABELS lint FIXTURES_SETUP lint)
endif()

function(add_lint_test name checks path)
  add_test(NAME lint.${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect.py
    ${SOLO_CLANG_TIDY} ${plugin} ${PROJECT_BINARY_DIR} ${checks} ${path})
  set_tests_properties(lint.${name} PROPERTIES LABELS lint TIMEOUT 300 FIXTURES_REQUIRED lint)
endfunction()

# Never built: it gives the samples the compile commands with which clang-tidy reads them.
add_library(lint_samples OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(lint_samples PRIVATE solo::solo)

foreach(sample dangling_capture incomplete_key skipped_rollback stale_snapshot)
  target_sources(lint_samples PRIVATE ${sample}.cpp)
  string(REPLACE _ - check solo-${sample})
  add_lint_test(${sample} ${check} ${CMAKE_CURRENT_SOURCE_DIR}/${sample}.cpp)
endforeach()

foreach(sample everyday_mistakes gcc_faults lost_errors)
  target_sources(lint_samples PRIVATE ${sample}.cpp)
  add_lint_test(${sample} solo-* ${CMAKE_CURRENT_SOURCE_DIR}/${sample}.cpp)
endforeach()

add_test(NAME lint.fixes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fixes.py
  ${SOLO_CLANG_TIDY} ${plugin} ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include
  ${CMAKE_CURRENT_SOURCE_DIR}/lost_errors.cpp)
set_tests_properties(lint.fixes PROPERTIES LABELS lint TIMEOUT 300 FIXTURES_REQUIRED lint)

# An example whose dependencies are missing is not compiled, and is skipped.
if(SOLO_BUILD_EXAMPLES)
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/CMakeLists.txt)
  foreach(list IN LISTS examples)
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    add_lint_test(examples.${name} solo-* ${folder})
    set_tests_properties(lint.examples.${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
