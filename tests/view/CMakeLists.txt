solo_add_test(view_test SOURCES view_test.cpp)
