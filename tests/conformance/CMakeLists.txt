# What every loop must do. A test executable links this and instantiates the suite for its hosts.
add_library(conformance OBJECT conformance.cpp)
target_link_libraries(conformance PUBLIC solo_test_base)
target_precompile_headers(conformance REUSE_FROM solo_test_pch)

solo_add_test(built_in_hosts_test SOURCES built_in_hosts_test.cpp LIBRARIES conformance)
