# macOS on Apple silicon by Zig, whose path is SOLO_ZIG. It compiles and links, and nothing runs.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SOLO_ZIG)
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)

# CMake takes each tool as one program, and Zig takes it as a subcommand.
function(_solo_wrap_zig variable tool)
  set(script ${CMAKE_BINARY_DIR}/zig-${tool})
  list(JOIN ARGN " " arguments)
  file(CONFIGURE OUTPUT ${script} CONTENT "#!/bin/sh\nexec '${SOLO_ZIG}' ${tool} ${arguments} \"$@\"\n" @ONLY)
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(${variable} ${script} CACHE FILEPATH "")
endfunction()
# Unless told, Zig adds debug information and its undefined-behaviour checks.
_solo_wrap_zig(CMAKE_CXX_COMPILER c++ -target aarch64-macos.11.0 -g0 -fno-sanitize=undefined)
_solo_wrap_zig(CMAKE_AR ar)
_solo_wrap_zig(CMAKE_RANLIB ranlib)
# CMake insists on this tool, which only installing needs.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
