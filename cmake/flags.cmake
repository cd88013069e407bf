# Compiler settings for solo's own targets. They are scoped to this directory tree, so a project
# that adds solo as a subdirectory keeps its own.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(MSVC)
    # C4324 tells of padding for alignas, which is asked for.
    add_compile_options(/W4 /wd4324 /utf-8)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
  endif()
endif()

# A whole folder in one unit has more sections than a plain object file of Windows can hold.
if(MSVC)
  add_compile_options(/bigobj)
elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wa,-mbig-obj)
endif()

if(SOLO_SANITIZE AND MSVC)
  add_compile_options(/fsanitize=${SOLO_SANITIZE})
elseif(SOLO_SANITIZE)
  add_compile_options(-fsanitize=${SOLO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SOLO_SANITIZE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)

# What every library that solo installs has in common.
function(solo_set_library_properties target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  _solo_set_exports(${target})
  # Without this, position-independent code stops GCC from inlining within the library.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  # GCC would pack pairs of list pointers into vectors, which takes more instructions.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  # It would also guess that a job's body is the empty one of the base class.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-devirtualize-speculatively>)
  # GCC can drop a store that a destructor makes during unwinding: see docs/compilers.md.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-dse>)
  if(SOLO_SANITIZE AND NOT MSVC)
    target_link_options(${target} INTERFACE -fsanitize=${SOLO_SANITIZE})
  endif()
endfunction()

# solo_add_sources(<target> <unit> <folder of src>...)
# Compiles the folders as one translation unit, which builds several times faster and lets the
# compiler inline across their files. -DCMAKE_UNITY_BUILD=OFF compiles each file alone.
function(solo_add_sources target unit)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes an included source file for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# solo_compile_as_one(<target>)
# The same for all of a test or an example whose files share heavy headers.
function(solo_compile_as_one target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()
