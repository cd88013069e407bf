find_package(Threads REQUIRED)
solo_add_test(depth_test SOURCES depth_test.cpp LIBRARIES Threads::Threads)
