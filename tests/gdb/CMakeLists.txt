# The sanitizers add nothing to a test of reading memory, and the leak checker cannot be traced.
if(SOLO_SANITIZE)
  return()
endif()
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

find_program(SOLO_GDB gdb)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT SOLO_GDB OR NOT Python3_FOUND)
  solo_leave_out("the test of the GDB printers" "gdb and Python 3.9 or later")
  return()
endif()

add_executable(gdb_subject subject.cpp engine_types.cpp)
target_link_libraries(gdb_subject PRIVATE solo::solo)
target_include_directories(gdb_subject PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gdb_subject PRIVATE -O0 -g)
set_property(SOURCE engine_types.cpp PROPERTY COMPILE_OPTIONS
  $<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>
  -fno-eliminate-unused-debug-types)
add_custom_target(tests-gdb DEPENDS gdb_subject)

add_test(NAME gdb_printers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/printers_test.py
  ${SOLO_GDB} $<TARGET_FILE:gdb_subject> ${PROJECT_SOURCE_DIR}/tools/gdb/solo_printers.py)
set_tests_properties(gdb_printers PROPERTIES LABELS gdb TIMEOUT 120)
