find_package(Threads REQUIRED)
solo_add_test(controller_test LIBRARIES Threads::Threads SOURCES
  chain_test.cpp
  children_test.cpp
  close_test.cpp
  diagnostics_test.cpp
  errors_test.cpp
  field_test.cpp
  lifetime_test.cpp
  policy_test.cpp
  queue_test.cpp
  rules_test.cpp
  state_test.cpp
  traps_test.cpp)

# The files share most of their template instances, so one unit compiles in half the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(controller_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
