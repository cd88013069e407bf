# Read after project(), so that what follows takes the compiler for another.
set(CMAKE_CXX_COMPILER_ID ${PRETENDED_ID})
set(CMAKE_CXX_COMPILER_VERSION ${PRETENDED_VERSION})
# A compiler that solo does not know is judged by its standard library, so this takes that away.
string(APPEND CMAKE_CXX_FLAGS " -nostdinc++")
