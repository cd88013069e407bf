set(SOLO_BENCH_COBALT_PREFIX "" CACHE PATH "A Boost 1.84 or later, to add Boost.Cobalt as a peer")

find_package(benchmark CONFIG QUIET)
find_path(SOLO_BENCH_ASIO_INCLUDE_DIR asio.hpp)
if(NOT benchmark_FOUND OR NOT SOLO_BENCH_ASIO_INCLUDE_DIR OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  solo_leave_out("the benchmarks" "Linux, Google Benchmark and standalone Asio")
  return()
endif()

# Each file of solo/ adds its own rows or side; see README.md.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp solo/*.cpp)
add_executable(solo-bench ${sources} peers/asio.cpp peers/floor.cpp)
target_include_directories(solo-bench PRIVATE .)
target_include_directories(solo-bench SYSTEM PRIVATE ${SOLO_BENCH_ASIO_INCLUDE_DIR})
target_link_libraries(solo-bench PRIVATE solo::solo benchmark::benchmark)
set_property(SOURCE harness/main.cpp PROPERTY COMPILE_DEFINITIONS
  SOLO_BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>")

# solo_bench_add(<name> SOURCES <file>... LIBRARIES <target>...)
# Links in files that have dependencies of their own.
function(solo_bench_add name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_link_libraries(solo-bench PRIVATE ${name})
endfunction()

if(SOLO_WITH_QT)
  find_package(Qt6 6.4 QUIET COMPONENTS Core)
endif()
if(Qt6_FOUND)
  solo_bench_add(bench_qt_peer SOURCES peers/qt.cpp LIBRARIES Qt6::Core)
  set_target_properties(bench_qt_peer PROPERTIES AUTOMOC ON)
endif()

# The library is named by its path, since the Boost that CMake finds may be another.
if(SOLO_BENCH_COBALT_PREFIX)
  find_library(cobalt boost_cobalt PATHS ${SOLO_BENCH_COBALT_PREFIX}/lib
    NO_DEFAULT_PATH NO_CACHE REQUIRED)
  solo_bench_add(bench_cobalt_peer SOURCES peers/cobalt.cpp LIBRARIES ${cobalt})
  target_compile_definitions(bench_cobalt_peer PRIVATE SOLO_BENCH_COBALT)
  target_include_directories(bench_cobalt_peer SYSTEM PRIVATE ${SOLO_BENCH_COBALT_PREFIX}/include)
endif()

add_custom_target(run-bench
  COMMAND solo-bench
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile-time ${CMAKE_CXX_COMPILER}
    -idirafter ${SOLO_BENCH_ASIO_INCLUDE_DIR}
  USES_TERMINAL VERBATIM)

add_executable(solo-bench-explorer explorer/main.cpp)
target_link_libraries(solo-bench-explorer PRIVATE solo::solo)
