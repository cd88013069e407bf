add_executable(solo-hello main.cpp)
target_link_libraries(solo-hello PRIVATE solo::solo)

if(TARGET solo_test_base)
  add_test(NAME hello COMMAND solo-hello)
  set_tests_properties(hello PROPERTIES PASS_REGULAR_EXPRESSION "^at 90\nCancelled\\(replaced\\)\n$")
endif()
