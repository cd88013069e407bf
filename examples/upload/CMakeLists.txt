if(NOT SOLO_WITH_ASIO OR NOT TARGET sync_terminal)
  return()
endif()
find_library(SOLO_BOOST_URL_LIBRARY boost_url)
if(NOT TARGET solo_with_boost_asio OR NOT SOLO_BOOST_URL_LIBRARY)
  solo_leave_out("solo-upload" "Boost 1.81 or later, with Boost.URL")
  return()
endif()

add_executable(solo-upload http_transport.cpp main.cpp reply.cpp)
target_link_libraries(solo-upload
  PRIVATE sync_terminal solo_with_boost_asio ${SOLO_BOOST_URL_LIBRARY})
solo_compile_as_one(solo-upload)
