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

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(scenarios_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
