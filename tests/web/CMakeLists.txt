if(NOT TARGET solo::web)
  return()
endif()

# JSPI lets a test's `run` go back to JavaScript's event loop in the middle of a call.
solo_add_test(web_test SOURCES host_test.cpp LIBRARIES solo::web conformance)
target_link_options(web_test PRIVATE -sJSPI -Wno-experimental)

# A program whose `main` returns at once, as on a page.
add_executable(web_lifetime lifetime.cpp)
target_link_libraries(web_lifetime PRIVATE solo::web)
add_dependencies(tests-web web_lifetime)
add_test(NAME web_lifetime COMMAND web_lifetime)
set_tests_properties(web_lifetime PROPERTIES LABELS web TIMEOUT 60
  PASS_REGULAR_EXPRESSION "^main returns\nslept\nheard 7\nthe loop ends\n$")
