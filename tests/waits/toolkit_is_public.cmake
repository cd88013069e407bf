# Fails if the toolkit names a detail of another layer, or includes one's private header. What it
# keeps to itself is in the namespace toolkit_detail.

file(GLOB_RECURSE files ${ROOT}/include/solo/toolkit/* ${ROOT}/src/toolkit/*)
if(NOT files)
  message(FATAL_ERROR "There is no toolkit under ${ROOT}")
endif()
foreach(file IN LISTS files)
  file(STRINGS ${file} names REGEX "(^|[^_a-z])detail(::|/| *[{;])|[.>]core\\(\\)")
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "\"(solo|toolkit)/")
  if(names OR includes)
    message(SEND_ERROR "${file} goes past the public API: ${names} ${includes}")
  endif()
endforeach()
