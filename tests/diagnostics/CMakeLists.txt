find_package(nlohmann_json 3 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  solo_leave_out("the tests of the diagnostics" "nlohmann_json")
  return()
endif()

solo_add_test(diagnostics_test SOURCES live_jobs_test.cpp trace_test.cpp watchdog_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)

solo_compile_as_one(diagnostics_test)
