if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  solo_leave_out("solo-sync" "Linux")
  return()
endif()

add_library(sync_controller STATIC controller/state.cpp controller/sync_controller.cpp)
target_include_directories(sync_controller PUBLIC .)
target_link_libraries(sync_controller PUBLIC solo::solo)

add_library(sync_disk STATIC
  disk/contents_copy.cpp disk/directory_pair.cpp disk/disk_transport.cpp disk/entry_copy.cpp
  disk/mirror.cpp disk/sample_tree.cpp disk/scan.cpp disk/volume.cpp)
target_link_libraries(sync_disk PUBLIC sync_controller)

add_library(sync_terminal STATIC
  terminal/display.cpp terminal/ending.cpp terminal/keyboard.cpp terminal/output.cpp
  terminal/session.cpp)
target_link_libraries(sync_terminal PUBLIC sync_disk)

add_executable(solo-sync terminal/main.cpp)
target_link_libraries(solo-sync PRIVATE sync_terminal)

solo_compile_as_one(sync_controller)
solo_compile_as_one(sync_disk)
solo_compile_as_one(sync_terminal)
