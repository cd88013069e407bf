add_library(solo_web STATIC loop.cpp)
target_link_libraries(solo_web PUBLIC solo::solo)
solo_add_component(web solo_web)
