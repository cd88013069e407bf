# The plugin is for the machine that builds, and a cross compiler cannot make it.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# A plugin works only in the clang-tidy whose headers it was built with, so those are taken from
# beside the program. It links nothing: that program supplies every symbol.
find_program(SOLO_CLANG_TIDY clang-tidy-19 DOC "The clang-tidy that loads the plugin")
if(SOLO_CLANG_TIDY)
  file(REAL_PATH ${SOLO_CLANG_TIDY} program)
  cmake_path(SET headers NORMALIZE ${program}/../../include)
endif()
if(NOT SOLO_CLANG_TIDY OR NOT EXISTS ${headers}/clang-tidy/ClangTidyCheck.h
    OR NOT EXISTS ${headers}/llvm/ADT/StringRef.h)
  solo_leave_out("the lints" "clang-tidy 19 with the headers of Clang and LLVM")
  return()
endif()

add_library(solo-lint MODULE plugin.cpp)
set_target_properties(solo-lint PROPERTIES PREFIX "")
target_compile_features(solo-lint PRIVATE cxx_std_20)
target_include_directories(solo-lint SYSTEM PRIVATE ${headers})
# The checks take a sliver of clang-tidy's time, so optimising them would only slow the build.
target_compile_options(solo-lint PRIVATE -O0 -fno-exceptions)

if(SOLO_INSTALL)
  install(TARGETS solo-lint DESTINATION ${CMAKE_INSTALL_LIBDIR}/solo COMPONENT lint)
endif()
