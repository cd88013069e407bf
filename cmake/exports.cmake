# What a shared library exports: see include/solo/export.hpp.
#
# A static library hides nothing. If a program exports its copy and a plugin has another, all of
# the plugin's must give way to the program's, and not only the public part.
function(_solo_set_exports target)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "SHARED_LIBRARY")
    return()
  endif()

  get_target_property(part ${target} EXPORT_NAME)
  if(NOT part)
    set(part core)
  endif()
  string(TOUPPER SOLO_BUILDING_${part} symbol)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON DEFINE_SYMBOL ${symbol})

  if(WIN32 OR CYGWIN)
    target_compile_definitions(${target} PUBLIC SOLO_DLL)
  endif()
  # MSVC warns of each exported class whose member or base is all in a header. Installed headers
  # count as the system's, and are not warned of.
  if(MSVC)
    target_compile_options(${target} PUBLIC $<BUILD_INTERFACE:/wd4251> $<BUILD_INTERFACE:/wd4275>)
  endif()
endfunction()
