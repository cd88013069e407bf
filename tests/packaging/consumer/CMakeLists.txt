# A project that uses solo: fetched from SOLO_GIT_URL if that is set, and otherwise installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SOLO_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(solo GIT_REPOSITORY ${SOLO_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(solo)
  if(SOLO_BUILD_TESTS OR SOLO_BUILD_EXAMPLES OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "solo turned on its tests or examples, or chose our build type")
  endif()
else()
  find_package(solo 0.2 REQUIRED COMPONENTS ${COMPONENTS} OPTIONAL_COMPONENTS no_such_component)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE solo::solo)

# A shared library can take in the static one only if that is position-independent.
add_library(plugin SHARED main.cpp)
target_link_libraries(plugin PRIVATE solo::solo)

foreach(component IN LISTS COMPONENTS)
  file(CONFIGURE OUTPUT ${component}.cpp CONTENT "#include <solo/${component}.hpp>\nint main() {}\n")
  add_executable(with_${component} ${PROJECT_BINARY_DIR}/${component}.cpp)
  target_link_libraries(with_${component} PRIVATE solo::${component})
endforeach()
