add_executable(solo-bench-chat-plain plain.cpp)
add_executable(solo-bench-chat-load load.cpp)
foreach(program IN ITEMS solo-bench-chat-plain solo-bench-chat-load)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/examples/chat)
  target_link_libraries(${program} PRIVATE solo_with_boost_asio)
endforeach()

add_custom_target(run-bench-chat
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE_DIR:solo-chat>
  DEPENDS solo-chat solo-bench-chat-plain solo-bench-chat-load
  USES_TERMINAL VERBATIM)
