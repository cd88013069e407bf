add_library(windows_macros OBJECT windows_macros.cpp)
target_link_libraries(windows_macros PRIVATE solo::solo)
