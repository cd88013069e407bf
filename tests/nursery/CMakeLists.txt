solo_add_test(nursery_test SOURCES branches_test.cpp edges_test.cpp family_test.cpp job_local_test.cpp
  nursery_test.cpp)
solo_compile_as_one(nursery_test)
