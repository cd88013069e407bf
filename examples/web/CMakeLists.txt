if(NOT TARGET solo::web)
  return()
endif()

add_executable(solo-web main.cpp)
target_link_libraries(solo-web PRIVATE solo::web)
target_link_options(solo-web PRIVATE -lembind)
get_target_property(folder solo-web RUNTIME_OUTPUT_DIRECTORY)
configure_file(index.html ${folder}/index.html COPYONLY)
