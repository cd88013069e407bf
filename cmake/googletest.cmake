# Builds GoogleTest from SOLO_GOOGLETEST_SOURCE, for a target that has no package of it. Its own
# CMake files would inherit solo's warnings and follow BUILD_SHARED_LIBS.

function(_solo_add_googletest_part name folder source)
  set(root ${SOLO_GOOGLETEST_SOURCE}/${folder})
  add_library(solo_${name} STATIC EXCLUDE_FROM_ALL ${root}/src/${source})
  add_library(GTest::${name} ALIAS solo_${name})
  target_include_directories(solo_${name} SYSTEM PUBLIC ${root}/include PRIVATE ${root})
  target_compile_features(solo_${name} PUBLIC cxx_std_20)
  target_compile_options(solo_${name} PRIVATE -w)
  target_link_libraries(solo_${name} PUBLIC ${ARGN})
  set_target_properties(solo_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

_solo_add_googletest_part(gtest googletest gtest-all.cc Threads::Threads)
_solo_add_googletest_part(gtest_main googletest gtest_main.cc GTest::gtest)
_solo_add_googletest_part(gmock googlemock gmock-all.cc GTest::gtest)
