# Both solo's own build and find_package(solo) read this file. It sets:
#   solo_refusal        one sentence if the compiler cannot build solo, and otherwise nothing;
#   solo_library_flags  what the standard library needs from every file that includes solo.

function(_solo_has_standard_library result)
  set(directory ${CMAKE_BINARY_DIR}/CMakeFiles/solo-probe)
  file(WRITE ${directory}/probe.cpp [[
    #include <coroutine>
    #include <source_location>
    #include <stop_token>
    std::coroutine_handle<> handle;
    std::source_location place;
    std::stop_source source;
  ]])
  # A project may choose its standard library through add_compile_options.
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-stdlib=")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(_solo_probe_compiles ${directory}/build SOURCES ${directory}/probe.cpp
    CXX_STANDARD 20 COMPILE_DEFINITIONS ${options} ${ARGN})
  set(${result} ${_solo_probe_compiles} PARENT_SCOPE)
  unset(_solo_probe_compiles CACHE)
endfunction()

function(_solo_check_compiler)
  set(refusal "")
  set(flags "")
  set(oldest_GNU 11)
  set(oldest_Clang 16)
  set(oldest_AppleClang 16)
  set(oldest_MSVC 19.30)
  set(id "${CMAKE_CXX_COMPILER_ID}")
  set(this "${id} ${CMAKE_CXX_COMPILER_VERSION}")

  if(DEFINED oldest_${id} AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_${id})
    string(CONCAT refusal "solo needs g++ ${oldest_GNU}, Clang ${oldest_Clang}, Apple Clang "
      "${oldest_AppleClang}, Visual Studio 2022 or a later one, and this compiler is ${this}.")
  elseif(NOT id MATCHES "^(GNU|MSVC|)$")
    # These can come with any standard library. libc++ hides std::stop_token before version 20.
    _solo_has_standard_library(is_enough)
    if(NOT is_enough)
      set(flags -fexperimental-library)
      _solo_has_standard_library(is_enough ${flags})
    endif()
    if(NOT is_enough)
      string(CONCAT refusal "solo needs C++20's <coroutine>, <source_location> and <stop_token>, "
        "which the standard library of this compiler, ${this}, does not all have.")
    endif()
  endif()
  set(solo_refusal "${refusal}" PARENT_SCOPE)
  set(solo_library_flags "${flags}" PARENT_SCOPE)
endfunction()

_solo_check_compiler()
