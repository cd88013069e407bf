if(NOT TARGET solo::qt)
  return()
endif()
find_package(Qt6 6.4 QUIET COMPONENTS Gui Qml)
if(NOT TARGET Qt6::Qml)
  solo_leave_out("solo-library" "Qt Qml")
  return()
endif()

add_library(photo_library OBJECT
  library.cpp library.hpp library.qrc library_controller.cpp photo_store.cpp sample.cpp
  settings_file.cpp)
target_include_directories(photo_library PUBLIC .)
target_link_libraries(photo_library PUBLIC solo::qt Qt6::Gui Qt6::Qml)
set_target_properties(photo_library PROPERTIES AUTOMOC ON AUTORCC ON)
solo_compile_as_one(photo_library)

add_executable(solo-library main.cpp)
target_link_libraries(solo-library PRIVATE photo_library)
