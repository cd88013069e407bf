solo_add_test(job_test SOURCES
  cancel_test.cpp
  chain_test.cpp
  children_test.cpp
  cleanup_test.cpp
  engine_test.cpp
  errors_test.cpp
  group_test.cpp
  key_test.cpp
  lifecycle_test.cpp
  nested_loop_test.cpp
  observer_test.cpp
  race_test.cpp
  retry_test.cpp
  shutdown_test.cpp
  stream_test.cpp
  timeout_test.cpp
  traps_test.cpp
  waits_test.cpp)

# The files share most of their template instances, so one unit compiles in half the time.
solo_compile_as_one(job_test)
