solo_add_test(lanes_test TIMEOUT 60 SOURCES
  accumulator_test.cpp
  capacity_test.cpp
  deadline_test.cpp
  flush_test.cpp
  lane_test.cpp
  order_property_test.cpp
  pool_test.cpp
  priority_test.cpp
  timing_test.cpp
  until_test.cpp)

solo_compile_as_one(lanes_test)
