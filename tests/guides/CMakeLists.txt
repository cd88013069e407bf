solo_add_test(manual_test SOURCES
  accumulators_test.cpp
  cancellation_test.cpp
  children_and_chains_test.cpp
  coming_from_test.cpp
  errors_test.cpp
  jobs_and_queue_test.cpp
  lanes_and_pools_test.cpp
  lifetimes_test.cpp
  priorities_test.cpp
  recipes_test.cpp
  resources_test.cpp
  services_test.cpp
  state_and_rules_test.cpp
  testing_test.cpp
  waits_test.cpp)
solo_compile_as_one(manual_test)

if(TARGET GTest::gmock)
  solo_add_test(tools_guide_test SOURCES diagnostics_test.cpp explorer_test.cpp
    LIBRARIES GTest::gmock)
  solo_compile_as_one(tools_guide_test)
endif()
