add_library(camera STATIC camera.cpp simulated_device.cpp state.cpp)
target_include_directories(camera PUBLIC .)
target_link_libraries(camera PUBLIC solo::solo)
set_target_properties(camera PROPERTIES POSITION_INDEPENDENT_CODE ON)
solo_compile_as_one(camera)

add_executable(solo-camera main.cpp)
target_link_libraries(solo-camera PRIVATE camera)
