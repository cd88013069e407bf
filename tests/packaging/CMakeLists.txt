# Never built: the scripts here build these against an installation. It gives them the compile
# commands with which clang-tidy reads them.
add_library(packaging_sources OBJECT EXCLUDE_FROM_ALL
  consumer/main.cpp plugins/host.cpp plugins/plugin.cpp)
target_link_libraries(packaging_sources PRIVATE solo::solo)
