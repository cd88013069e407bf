solo_add_test(lanes_test TIMEOUT 60 SOURCES
  accumulator_test.cpp
  capacity_test.cpp
  lane_test.cpp
  pool_test.cpp
  timing_test.cpp
  until_test.cpp)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(lanes_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
