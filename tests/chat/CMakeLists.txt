if(NOT TARGET solo-chat)
  return()
endif()
# The system's Python, which is the one that sees the system's packages.
find_program(SOLO_SYSTEM_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${SOLO_SYSTEM_PYTHON} -c "import websockets"
  RESULT_VARIABLE is_missing ERROR_QUIET)
if(is_missing)
  solo_leave_out("the test of solo-chat" "Python 3 with websockets")
  return()
endif()

set(Python3_EXECUTABLE ${SOLO_SYSTEM_PYTHON})
solo_add_program_test(chat_program SCRIPT program_test.py PROGRAM solo-chat)
