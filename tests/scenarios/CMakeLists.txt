solo_add_test(scenarios_test SOURCES
  device_test.cpp
  service_test.cpp)

if(TARGET camera)
  target_sources(scenarios_test PRIVATE camera_test.cpp)
  target_link_libraries(scenarios_test PRIVATE camera)

  add_dependencies(tests-scenarios solo-camera)
  add_test(NAME camera_example COMMAND solo-camera)
  set_tests_properties(camera_example PROPERTIES LABELS scenarios TIMEOUT 60
    PASS_REGULAR_EXPRESSION "photo 1 at zoom 4.*state: Disposed\n$")
endif()

solo_compile_as_one(scenarios_test)
