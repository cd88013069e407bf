solo_add_test(loop_test SOURCES loop_test.cpp)
