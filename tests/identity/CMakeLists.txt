# Two files on purpose: each has types of its own with the other's names.
solo_add_test(identity_test SOURCES identity_test.cpp namesakes.cpp)
