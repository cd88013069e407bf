find_package(Threads REQUIRED)
solo_add_test(view_test LIBRARIES Threads::Threads SOURCES
  guide_test.cpp
  history_test.cpp
  optimistic_test.cpp
  status_test.cpp
  table_test.cpp
  view_test.cpp)
solo_compile_as_one(view_test)
