solo_add_test(thread_test SOURCES bridge_test.cpp offload_test.cpp remote_test.cpp)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(thread_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
