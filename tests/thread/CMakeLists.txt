solo_add_test(thread_test SOURCES bridge_test.cpp offload_test.cpp remote_test.cpp throwing_test.cpp)
solo_compile_as_one(thread_test)
