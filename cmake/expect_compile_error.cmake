# Runs one case of solo_add_compile_fail_test.

cmake_minimum_required(VERSION 3.22)

list(FILTER INCLUDES INCLUDE REGEX ".")
list(FILTER DEFINITIONS INCLUDE REGEX ".")
list(TRANSFORM INCLUDES PREPEND -I)
list(TRANSFORM DEFINITIONS PREPEND -D)
set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILER} ${INCLUDES} ${DEFINITIONS} ${SOURCE}
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)

if(status EQUAL 0)
  message(FATAL_ERROR "${SOURCE} compiled, but should fail with \"${EXPECTED}\"")
elseif(NOT output MATCHES "${EXPECTED}")
  message(NOTICE "${output}")
  message(FATAL_ERROR "${SOURCE} failed to compile, but not with \"${EXPECTED}\"")
endif()
