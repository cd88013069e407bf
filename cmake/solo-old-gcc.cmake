# Sets solo_is_old_gcc, and on that compiler says what is wrong, once for each build directory.
# Both solo's own build and find_package(solo) read this file.

set(solo_is_old_gcc 0)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  set(solo_is_old_gcc 1)
endif()

if(solo_is_old_gcc AND NOT SOLO_TOLD_OF_OLD_GCC)
  set(SOLO_TOLD_OF_OLD_GCC TRUE CACHE INTERNAL "The warning about g++ 12 has been given")
  message(WARNING
    "g++ ${CMAKE_CXX_COMPILER_VERSION} corrupts memory if a struct, a lambda or a ?: that owns "
    "something is made in the same expression as a co_await, as in emit(Loaded{co_await fetch()}). "
    "solo refuses the forms that it can see, and its lint solo-gcc12-double-destruction finds the "
    "others. g++ 13 and later, and Clang, do not have this fault. See solo's docs/compilers.md.")
endif()
