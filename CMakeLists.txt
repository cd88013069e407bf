cmake_minimum_required(VERSION 3.22...3.25)
project(solo
  VERSION 0.2.0
  DESCRIPTION "Controllers that own a state and run cancellable coroutine jobs"
  LANGUAGES CXX)

option(SOLO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SOLO_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SOLO_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(SOLO_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SOLO_WITH_ASIO "Offer solo::asio" ON)
option(SOLO_WITH_QT "Build solo::qt if Qt is found" ON)
option(SOLO_WITH_LINT "Build the clang-tidy plugin if Clang is found" ${PROJECT_IS_TOP_LEVEL})
option(SOLO_REQUIRE_ALL "Fail, rather than leave a part out, when a dependency is missing" OFF)
set(SOLO_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")
set(SOLO_GOOGLETEST_SOURCE "" CACHE PATH "GoogleTest's source, to build in place of its package")

include(cmake/solo-compiler.cmake)
if(solo_refusal)
  message(FATAL_ERROR "${solo_refusal}")
endif()

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/parts.cmake)
include(cmake/solo-old-gcc.cmake)

find_package(Threads REQUIRED)

add_library(solo)
solo_add_sources(solo platform platform)
solo_add_sources(solo engine loop job controller)
solo_add_sources(solo thread thread toolkit view)
solo_add_sources(solo diagnostics diagnostics)
solo_add_sources(solo testing testing)
add_library(solo::solo ALIAS solo)
target_compile_features(solo PUBLIC cxx_std_20)
# An installed package finds out for itself what its consumer needs.
target_compile_options(solo PUBLIC $<BUILD_INTERFACE:${solo_library_flags}>)
target_include_directories(solo
  PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(solo PUBLIC Threads::Threads)
solo_set_library_properties(solo)

if(SOLO_INSTALL)
  include(cmake/install.cmake)
endif()
if(SOLO_BUILD_TESTS)
  enable_testing()
  include(cmake/testing.cmake)
endif()

if(SOLO_WITH_ASIO)
  solo_add_parts(src/asio)
endif()
if(SOLO_WITH_QT)
  solo_add_parts(src/qt)
endif()
if(SOLO_WITH_LINT)
  solo_add_parts(tools/lint)
endif()
if(SOLO_BUILD_EXAMPLES)
  solo_add_parts(examples/*)
endif()
if(SOLO_BUILD_TESTS AND TARGET solo_test_base)
  solo_add_parts(tests/*)
endif()
if(SOLO_BUILD_BENCHMARKS)
  solo_add_parts(bench)
endif()
if(SOLO_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(packaging/cpack.cmake)
endif()
