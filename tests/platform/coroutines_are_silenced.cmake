# Each header with a coroutine has SOLO_BEGIN_COROUTINES, or unity builds on GCC get its warning.
file(GLOB_RECURSE headers ${ROOT}/include/*.hpp)
foreach(header IN LISTS headers)
  file(STRINGS ${header} waits REGEX "^[^/\"]*co_(await|return|yield)[ ;]")
  file(STRINGS ${header} marks REGEX "^SOLO_(BEGIN|END)_COROUTINES$")
  if(waits AND NOT marks STREQUAL "SOLO_BEGIN_COROUTINES;SOLO_END_COROUTINES")
    message(SEND_ERROR "${header} needs SOLO_BEGIN_COROUTINES and SOLO_END_COROUTINES")
  endif()
endforeach()
