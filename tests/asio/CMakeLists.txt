# The same tests for each Asio.
foreach(flavour IN ITEMS asio boost_asio)
  if(TARGET solo_with_${flavour})
    solo_add_test(${flavour}_test SOURCES asio_test.cpp LIBRARIES solo_with_${flavour} conformance)
  elseif(SOLO_WITH_ASIO)
    solo_leave_out("${flavour}_test" "that Asio")
  endif()
endforeach()
