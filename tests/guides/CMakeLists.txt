solo_add_test(manual_test SOURCES
  accumulators_test.cpp
  cancellation_test.cpp
  children_and_chains_test.cpp
  errors_test.cpp
  jobs_and_queue_test.cpp
  lanes_and_pools_test.cpp
  lifetimes_test.cpp
  resources_test.cpp
  state_and_rules_test.cpp
  testing_test.cpp
  waits_test.cpp)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(manual_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

if(TARGET GTest::gmock)
  solo_add_test(tools_guide_test SOURCES diagnostics_test.cpp explorer_test.cpp
    LIBRARIES GTest::gmock)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(tools_guide_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endif()
