# The thread sanitizer does not let a program replace operator new, and these tests have one thread.
if(SOLO_SANITIZE MATCHES "thread")
  return()
endif()
# They count and limit what glibc's heap gives out.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# A program of its own, since it replaces the global operator new.
solo_add_test(costs_test SOURCES heap.cpp allocation_failure_test.cpp growth_test.cpp)

solo_compile_as_one(costs_test)
set_source_files_properties(heap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
