if(NOT TARGET GTest::gmock)
  solo_leave_out("the tests of safety" "GoogleMock")
  return()
endif()

# With its own stacks for locals, the address sanitizer would see some of these borrows before solo.
solo_add_test(safety_test
  SOURCES borrows_test.cpp corners_test.cpp endings_test.cpp fairness_test.cpp reasons_test.cpp
    returns_test.cpp
  LIBRARIES GTest::gmock ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=0)
solo_compile_as_one(safety_test)
