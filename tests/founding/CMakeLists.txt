solo_add_test(founding_test SOURCES children_and_chains_test.cpp jobs_and_queue_test.cpp)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(founding_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
