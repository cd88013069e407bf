solo_add_test(types_test SOURCES handles_test.cpp results_test.cpp)
solo_compile_as_one(types_test)
