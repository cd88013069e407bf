if(NOT TARGET GTest::gmock)
  solo_leave_out("the tests of the explorer" "GoogleMock")
  return()
endif()

solo_add_test(explorer_test SOURCES bugs_test.cpp explore_test.cpp matchers_test.cpp
  LIBRARIES GTest::gmock)
if(TARGET camera)
  target_sources(explorer_test PRIVATE camera_test.cpp)
  target_link_libraries(explorer_test PRIVATE camera)
endif()
if(TARGET sync_controller)
  target_sources(explorer_test PRIVATE sync_test.cpp)
  target_link_libraries(explorer_test PRIVATE sync_controller)
endif()

solo_compile_as_one(explorer_test)
