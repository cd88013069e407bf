solo_add_test(waits_test SOURCES channel_test.cpp custom_wait_test.cpp first_of_test.cpp nesting_test.cpp
  sender_test.cpp supervise_test.cpp toolkit_test.cpp)
solo_compile_as_one(waits_test)

add_test(NAME toolkit_is_public COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/toolkit_is_public.cmake)
set_tests_properties(toolkit_is_public PROPERTIES LABELS waits)
