if(NOT TARGET solo-sync)
  return()
endif()

solo_add_test(sync_test SOURCES sync_controller_test.cpp LIBRARIES sync_controller)
solo_add_program_test(sync_program SCRIPT program_test.py PROGRAM solo-sync)

if(TEST sync_program)
  add_library(sync_spy MODULE spy.cpp)
  target_compile_options(sync_spy PRIVATE -fno-sanitize=all)
  target_link_options(sync_spy PRIVATE -fno-sanitize=all)
  add_dependencies(solo-sync sync_spy)
  set_tests_properties(sync_program PROPERTIES ENVIRONMENT SPY=$<TARGET_FILE:sync_spy>)
endif()
