find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  solo_leave_out("the check of the documentation's snippets" "Python 3")
  return()
endif()

set(snippets ${PROJECT_SOURCE_DIR}/tools/snippets.py)
# Only a build that leaves nothing out can tell that a snippet's file is never compiled.
if(SOLO_REQUIRE_ALL AND SOLO_WITH_ASIO AND SOLO_WITH_QT AND SOLO_WITH_LINT)
  set(compiled --compile-commands ${PROJECT_BINARY_DIR}/compile_commands.json)
  # `make cobalt` and `make wasm` compile these.
  list(APPEND compiled --compiled-elsewhere tests/adopting/cobalt_test.cpp examples/web/main.cpp)
endif()

add_test(NAME snippets COMMAND Python3::Interpreter ${snippets} ${compiled})
add_test(NAME snippets_tool
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py ${snippets})
set_tests_properties(snippets snippets_tool PROPERTIES LABELS snippets TIMEOUT 60)
