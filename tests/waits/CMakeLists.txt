solo_add_test(waits_test SOURCES channel_test.cpp custom_wait_test.cpp sender_test.cpp)
solo_compile_as_one(waits_test)
