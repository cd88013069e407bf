solo_add_test(platform_test SOURCES abi_test.cpp memory_in_use.cpp thread_end_test.cpp)
solo_compile_as_one(platform_test)

add_library(windows_macros OBJECT windows_macros.cpp)
target_link_libraries(windows_macros PRIVATE solo::solo)
add_dependencies(tests-platform windows_macros)

function(add_consumer name)
  add_library(${name} OBJECT consumer.cpp)
  target_link_libraries(${name} PRIVATE solo::solo)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wcast-qual -Wdouble-promotion -Wextra-semi -Wformat=2
      -Wimplicit-fallthrough -Wold-style-cast -Woverloaded-virtual -Wsign-conversion -Wundef ${ARGN})
  endif()
  add_dependencies(tests-platform ${name})
endfunction()

# Some warnings come only from the optimiser.
foreach(standard IN LISTS SOLO_CONSUMER_STANDARDS)
  add_consumer(strict_consumer_${standard} -std=c++${standard} -O2)
endforeach()
if(NOT SOLO_CONSUMER_STANDARDS)
  add_consumer(strict_consumer)
endif()

add_test(NAME coroutines_are_silenced COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/coroutines_are_silenced.cmake)
set_tests_properties(coroutines_are_silenced PROPERTIES LABELS platform)

function(expect_refusal name project id version sentence)
  add_test(NAME refusal.${name} COMMAND ${CMAKE_COMMAND}
    -S ${project} -B ${CMAKE_CURRENT_BINARY_DIR}/${name} -G ${CMAKE_GENERATOR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DPRETENDED_ID=${id} -DPRETENDED_VERSION=${version}
    -DCMAKE_PROJECT_INCLUDE=${CMAKE_CURRENT_SOURCE_DIR}/pretend_compiler.cmake)
  # CMake wraps its messages.
  string(REPLACE " " "[ \n]+" sentence "CMake Error.*solo needs ${sentence}")
  set_tests_properties(refusal.${name} PROPERTIES
    LABELS platform TIMEOUT 120 PASS_REGULAR_EXPRESSION "${sentence}")
endfunction()

if(NOT MSVC AND NOT CMAKE_CROSSCOMPILING)
  set(finder ${CMAKE_CURRENT_SOURCE_DIR}/finder)
  expect_refusal(old_compiler ${PROJECT_SOURCE_DIR} GNU 10.2 "g.. 11.*this compiler is GNU 10.2")
  expect_refusal(old_consumer ${finder} Clang 15.0 "g.. 11.*this compiler is Clang 15.0")
  expect_refusal(poor_library ${finder} Other 1.0 "C..20's.*this compiler, Other 1.0, does not")
endif()
