# What every loop must do. A test executable links this and instantiates the suite for its hosts.
add_library(conformance OBJECT conformance.cpp)
target_link_libraries(conformance PUBLIC solo_test_base)
target_precompile_headers(conformance REUSE_FROM solo_test_pch)

solo_add_test(hosts_test SOURCES built_in_hosts_test.cpp custom_host_test.cpp LIBRARIES conformance)
solo_compile_as_one(hosts_test)
