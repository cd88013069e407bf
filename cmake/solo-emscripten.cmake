# What Emscripten's defaults lack. Both solo's own build and find_package(solo) read this file.

function(_solo_set_emscripten_options target)
  # It catches no exception unless asked to. A project may have chosen the older way itself.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fexceptions")
    target_compile_options(${target} PUBLIC -fwasm-exceptions)
    target_link_options(${target} PUBLIC -fwasm-exceptions)
  endif()
  # Its stack has 64 KB and no guard page, and solo's bounds on nesting count on 256 KB.
  target_link_options(${target} PUBLIC
    $<$<NOT:$<BOOL:$<TARGET_PROPERTY:SOLO_HAS_OWN_STACK_SIZE>>>:-sSTACK_SIZE=512KB>)
endfunction()

# A library's link options come last and would win, so a program that has chosen a size is marked.
function(_solo_mark_own_stack_sizes directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  get_directory_property(shared DIRECTORY ${directory} DEFINITION CMAKE_EXE_LINKER_FLAGS)
  get_directory_property(compile DIRECTORY ${directory} DEFINITION CMAKE_CXX_FLAGS)
  foreach(target IN LISTS targets)
    set(options "${shared} ${compile}")
    foreach(property LINK_OPTIONS LINK_FLAGS)
      get_target_property(value ${target} ${property})
      string(APPEND options " ${value}")
    endforeach()
    if(options MATCHES "(-s *|[; ])(STACK_SIZE|TOTAL_STACK)=")
      set_target_properties(${target} PROPERTIES SOLO_HAS_OWN_STACK_SIZE ON)
    endif()
  endforeach()
  get_directory_property(below DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS below)
    _solo_mark_own_stack_sizes(${subdirectory})
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL _solo_mark_own_stack_sizes ${CMAKE_SOURCE_DIR})
