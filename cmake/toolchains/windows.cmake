# 64-bit Windows by Debian's MinGW, run by Wine with a prefix of its own in build/tools.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# GNU's linker and archiver take ten seconds or more over the sections of unoptimised C++. Debian's
# compiler ignores -fuse-ld, but looks for its own front to the linker in the folders of -B.
set(CMAKE_AR /usr/bin/llvm-ar-19 CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/bin/llvm-ranlib-19 CACHE FILEPATH "")
set(linker ${CMAKE_BINARY_DIR}/linker)
file(CONFIGURE OUTPUT ${linker}/collect2 CONTENT "#!/bin/sh\nexec ld.lld-19 \"$@\"\n" @ONLY)
file(CHMOD ${linker}/collect2 PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-B${linker} -fno-use-linker-plugin")
endforeach()

# Windows finds the compiler's DLLs by its search path.
set(dll_folders "")
foreach(dll IN ITEMS libstdc++-6.dll libwinpthread-1.dll)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${dll} OUTPUT_VARIABLE path)
  cmake_path(GET path PARENT_PATH folder)
  string(APPEND dll_folders "${folder};")
endforeach()
cmake_path(SET prefix NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/tools/wine)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/run-in-wine CONTENT [[
export WINEPREFIX="@prefix@" WINEPATH="@dll_folders@" WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
exec wine "$@"
]] @ONLY)
set(CMAKE_CROSSCOMPILING_EMULATOR sh ${CMAKE_BINARY_DIR}/run-in-wine)
