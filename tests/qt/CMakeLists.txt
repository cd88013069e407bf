if(NOT TARGET solo-sync-qt OR NOT TARGET solo-qml OR NOT TARGET solo-library)
  return()
endif()
find_package(Qt6 6.4 QUIET COMPONENTS Concurrent Network Qml Quick Test Widgets)
if(NOT Qt6_FOUND)
  solo_leave_out("the Qt tests" "Qt Network and Qt Test")
  return()
endif()

# solo's headers come first here, as they are precompiled, and Qt's come first in the examples.
solo_add_test(qt_test
  SOURCES device_test.cpp host_test.cpp library_test.cpp main.cpp model_test.cpp objects_test.cpp
    qml_test.cpp quit_test.cpp waits_test.cpp window_test.cpp
  LIBRARIES conformance countdown photo_library sync_window
    Qt6::Concurrent Qt6::Network Qt6::Qml Qt6::Quick Qt6::Test
  ENVIRONMENT QT_QPA_PLATFORM=offscreen QT_QUICK_BACKEND=software QML_DISABLE_DISK_CACHE=1)
solo_compile_as_one(qt_test)

# What QT_ENABLE_STRICT_MODE_UP_TO turns on, for a Qt that is older than that macro.
add_library(qt_strict OBJECT strict.cpp)
target_link_libraries(qt_strict PRIVATE solo::qt Qt6::Network Qt6::Qml Qt6::Widgets)
target_compile_definitions(qt_strict PRIVATE QT_ENABLE_STRICT_MODE_UP_TO=0xFF0000
  QT_NO_CAST_FROM_ASCII QT_NO_CAST_FROM_BYTEARRAY QT_NO_CAST_TO_ASCII QT_NO_CONTEXTLESS_CONNECT
  QT_NO_FOREACH QT_NO_KEYWORDS QT_NO_URL_CAST_FROM_STRING QT_TYPESAFE_FLAGS)
add_dependencies(tests-qt qt_strict)

add_test(NAME qt_test_in_qthread
  COMMAND qt_test --gtest_brief=1 --gtest_filter=*Conformance*:Future*:Network* --in-qthread)
set_tests_properties(qt_test_in_qthread PROPERTIES
  LABELS qt TIMEOUT 60 ENVIRONMENT QT_QPA_PLATFORM=offscreen)

# Qt has two dispatchers on Linux, and they report a nested event loop differently.
add_test(NAME qt_test_without_glib COMMAND qt_test --gtest_brief=1 --gtest_filter=*F_8*:*F_11*:Quit*)
set_tests_properties(qt_test_without_glib PROPERTIES
  LABELS qt TIMEOUT 60 ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QT_NO_GLIB=1")
