find_package(nlohmann_json 3 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  solo_leave_out("the tests of the diagnostics" "nlohmann_json")
  return()
endif()

solo_add_test(diagnostics_test SOURCES live_jobs_test.cpp trace_test.cpp watchdog_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(diagnostics_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
