if(NOT TARGET solo-sync)
  return()
endif()

solo_add_test(sync_test SOURCES sync_controller_test.cpp LIBRARIES sync_controller)
solo_add_program_test(sync_program SCRIPT program_test.py PROGRAM solo-sync)
