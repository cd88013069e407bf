# WebAssembly by the Emscripten that `make wasm` installs, run by its Node.js. The settings are for
# the tests, which use threads and files. A program needs none of them: see docs/web.md.
cmake_path(SET prefix NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/tools/emscripten)
file(GLOB toolchain ${prefix}/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)
set(CMAKE_CROSSCOMPILING_EMULATOR ${prefix}/bin/node)
include(${toolchain})
set(CMAKE_CXX_FLAGS_INIT "-pthread -fwasm-exceptions")
# With its assertions, Emscripten 4.0 crashes as it describes some of the exceptions that tests throw.
string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT -sASSERTIONS=0 -sSTACK_OVERFLOW_CHECK=1
  -sEXIT_RUNTIME -sNODERAWFS -sINITIAL_MEMORY=1GB -sPTHREAD_POOL_SIZE=12)
