add_library(windows_macros OBJECT windows_macros.cpp)
target_link_libraries(windows_macros PRIVATE solo::solo)

solo_add_test(platform_test SOURCES abi_test.cpp memory_in_use.cpp thread_end_test.cpp)
solo_compile_as_one(platform_test)
add_dependencies(tests-platform windows_macros)
