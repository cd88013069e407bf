set(SOLO_BENCH_COBALT_PREFIX "" CACHE PATH "A Boost 1.84 or later, to add Boost.Cobalt as a peer")

find_package(benchmark CONFIG QUIET)
if(NOT benchmark_FOUND OR NOT TARGET solo_with_asio OR NOT TARGET solo-sync)
  solo_leave_out("the benchmarks" "Google Benchmark, standalone Asio and solo-sync")
  return()
endif()

# Each file of solo/ and qt/ adds its own rows or side; see README.md.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp solo/*.cpp)
add_executable(solo-bench ${sources} hosts/asio.cpp peers/asio.cpp peers/floor.cpp)
target_include_directories(solo-bench PRIVATE .)
target_link_libraries(solo-bench PRIVATE solo_with_asio benchmark::benchmark)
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

if(TARGET solo::qt)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
  file(GLOB qt_sources CONFIGURE_DEPENDS qt/*.cpp)
  solo_bench_add(bench_qt SOURCES hosts/qt.cpp peers/qt.cpp ${qt_sources} LIBRARIES solo::qt)
  set_target_properties(bench_qt PROPERTIES AUTOMOC ON)
endif()

if(TARGET photo_library)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
  add_executable(solo-bench-qt window/main.cpp window/row_change.cpp window/stall.cpp)
  target_link_libraries(solo-bench-qt PRIVATE photo_library Qt6::Widgets)
  solo_compile_as_one(solo-bench-qt)
  set(run_qt_bench COMMAND solo-bench-qt)
endif()

# The library is named by its path, since the Boost that CMake finds may be another.
if(SOLO_BENCH_COBALT_PREFIX)
  find_library(cobalt boost_cobalt PATHS ${SOLO_BENCH_COBALT_PREFIX}/lib
    NO_DEFAULT_PATH NO_CACHE REQUIRED)
  # A Boost that was built by a newer compiler comes with its C++ runtime.
  file(GLOB runtime ${SOLO_BENCH_COBALT_PREFIX}/lib/libstdc++.so)
  solo_bench_add(bench_cobalt_peer SOURCES peers/cobalt.cpp LIBRARIES ${cobalt})
  target_link_libraries(solo-bench PRIVATE ${runtime})
  target_compile_definitions(bench_cobalt_peer PRIVATE SOLO_BENCH_COBALT)
  target_include_directories(bench_cobalt_peer SYSTEM PRIVATE ${SOLO_BENCH_COBALT_PREFIX}/include)
endif()

add_executable(solo-bench-load load/main.cpp)
target_link_libraries(solo-bench-load PRIVATE solo_with_asio)

add_executable(solo-bench-explorer explorer/main.cpp)
target_link_libraries(solo-bench-explorer PRIVATE solo::solo)

add_custom_target(run-bench
  COMMAND solo-bench
  COMMAND solo-bench-load
  COMMAND solo-bench-explorer
  ${run_qt_bench}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile-time ${CMAKE_CXX_COMPILER}
    -idirafter ${SOLO_ASIO_INCLUDE_DIR} -DASIO_HAS_CO_AWAIT -DASIO_HAS_STD_COROUTINE
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/copy-time $<TARGET_FILE:solo-sync>
  USES_TERMINAL VERBATIM)

if(TARGET solo-chat)
  add_subdirectory(chat)
endif()
