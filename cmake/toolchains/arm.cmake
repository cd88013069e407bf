# Linux on Arm by Debian's cross compilers, run by QEMU. SOLO_ARM_TRIPLE says which:
# aarch64-linux-gnu or arm-linux-gnueabihf.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SOLO_ARM_TRIPLE)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${SOLO_ARM_TRIPLE})
set(CMAKE_CXX_COMPILER ${SOLO_ARM_TRIPLE}-g++)
# GCC notes each argument that it passed differently before version 7.1.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${SOLO_ARM_TRIPLE} -E SOLO_TESTS_IN_QEMU=1)
