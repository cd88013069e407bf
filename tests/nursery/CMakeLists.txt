solo_add_test(nursery_test SOURCES branches_test.cpp edges_test.cpp family_test.cpp guide_test.cpp
  job_local_test.cpp nursery_test.cpp)
solo_compile_as_one(nursery_test)

find_package(spdlog CONFIG QUIET)
if(spdlog_FOUND)
  solo_add_test(spdlog_test SOURCES spdlog_test.cpp LIBRARIES spdlog::spdlog)
else()
  solo_leave_out("spdlog_test" "spdlog")
endif()
