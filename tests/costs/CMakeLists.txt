# The thread sanitizer does not let a program replace operator new, and these tests have one thread.
if(SOLO_SANITIZE MATCHES "thread")
  return()
endif()

# A program of its own, since it replaces the global operator new.
solo_add_test(costs_test SOURCES heap.cpp allocation_failure_test.cpp growth_test.cpp)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(costs_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(heap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
