solo_add_test(awaiting_test SOURCES awaiting_test.cpp)

if(TARGET solo::qt)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
  find_package(QCoro6 QUIET COMPONENTS Core)
  if(QCoro6_FOUND)
    solo_add_test(qcoro_test SOURCES qcoro_test.cpp LIBRARIES solo::qt QCoro6::Core)
  else()
    solo_leave_out("the tests with QCoro" "QCoro for Qt 6")
  endif()
endif()

# Debian 12's Boost has no Cobalt, so `make cobalt` brings another. Its library is named by its
# path, and it comes with the C++ runtime that it was built for.
set(SOLO_COBALT_PREFIX "" CACHE PATH "A Boost 1.84 or later, to test with Boost.Cobalt")
if(SOLO_COBALT_PREFIX)
  find_library(cobalt boost_cobalt PATHS ${SOLO_COBALT_PREFIX}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(GLOB runtime ${SOLO_COBALT_PREFIX}/lib/libstdc++.so)
  solo_add_test(cobalt_test NO_PCH SOURCES cobalt_test.cpp LIBRARIES solo::asio ${cobalt} ${runtime})
  target_compile_definitions(cobalt_test PRIVATE SOLO_TEST_COBALT)
  # Unoptimised, GCC misreads the allocation functions of Cobalt's promises.
  target_compile_options(cobalt_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
  target_include_directories(cobalt_test SYSTEM PRIVATE ${SOLO_COBALT_PREFIX}/include)
endif()
