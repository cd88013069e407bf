add_library(camera STATIC camera.cpp simulated_device.cpp state.cpp)
target_include_directories(camera PUBLIC .)
target_link_libraries(camera PUBLIC solo::solo)
set_target_properties(camera PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(camera PROPERTIES UNITY_BUILD ON)
  # GCC takes an included source file for a header.
  target_compile_options(camera PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

add_executable(solo-camera main.cpp)
target_link_libraries(solo-camera PRIVATE camera)
