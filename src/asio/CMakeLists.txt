# solo::asio is headers only, and is compiled against whichever Asio the program itself uses.
add_library(solo_asio INTERFACE)
target_link_libraries(solo_asio INTERFACE solo::solo)
solo_add_component(asio solo_asio)

# Asio names these to MSVC's linker itself, and to no other.
if(MINGW)
  target_link_libraries(solo_asio INTERFACE ws2_32 mswsock)
endif()

# For this project's own programs: the component with one Asio or the other.
find_path(SOLO_ASIO_INCLUDE_DIR asio.hpp DOC "Standalone Asio 1.22 or later")
find_path(SOLO_BOOST_INCLUDE_DIR boost/asio/as_tuple.hpp DOC "Boost 1.80 or later")
if(NOT SOLO_ASIO_INCLUDE_DIR AND NOT SOLO_BOOST_INCLUDE_DIR)
  solo_leave_out("the programs that use solo::asio" "standalone Asio 1.22 or Boost 1.80, or later")
  return()
endif()
if(SOLO_ASIO_INCLUDE_DIR)
  add_library(solo_with_asio INTERFACE)
  target_include_directories(solo_with_asio SYSTEM INTERFACE ${SOLO_ASIO_INCLUDE_DIR})
  # Asio 1.22 does not see that Clang has coroutines.
  target_compile_definitions(solo_with_asio INTERFACE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
  target_link_libraries(solo_with_asio INTERFACE solo::asio)
endif()
if(SOLO_BOOST_INCLUDE_DIR)
  add_library(solo_with_boost_asio INTERFACE)
  target_include_directories(solo_with_boost_asio SYSTEM INTERFACE ${SOLO_BOOST_INCLUDE_DIR})
  target_compile_definitions(solo_with_boost_asio INTERFACE SOLO_BOOST_ASIO)
  target_link_libraries(solo_with_boost_asio INTERFACE solo::asio)
endif()
