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
solo_compile_as_one(controller_test)

solo_add_test(state_safety_test LIBRARIES Threads::Threads SOURCES state_safety_test.cpp)
