#pragma once

#include <version>

#include "solo/export.hpp"

// A program and the library must lay out solo's types alike. For each setting that changes the
// layout, the library defines a symbol that is named for it and every file that includes solo reads
// one, so a mismatch is an undefined reference. The read is made at start-up, since a linker may
// drop a reference that no code uses.

#define SOLO_REQUIRE_OF_LIBRARY(setting)                   \
  namespace solo::detail::needs_solo_built_with::setting { \
  SOLO_API extern const volatile char mark;                \
  inline const char is_marked = mark;                      \
  }                                                        \
  static_assert(true)

#if defined(_LIBCPP_VERSION)
#define SOLO_STANDARD_LIBRARY libcxx
#elif !defined(__GLIBCXX__)
#define SOLO_STANDARD_LIBRARY another_standard_library
#elif defined(_GLIBCXX_DEBUG) && _GLIBCXX_USE_CXX11_ABI
#define SOLO_STANDARD_LIBRARY libstdcxx_in_debug_mode
#elif defined(_GLIBCXX_DEBUG)
#define SOLO_STANDARD_LIBRARY old_libstdcxx_abi_in_debug_mode
#elif _GLIBCXX_USE_CXX11_ABI
#define SOLO_STANDARD_LIBRARY plain_libstdcxx
#else
#define SOLO_STANDARD_LIBRARY old_libstdcxx_abi
#endif

SOLO_REQUIRE_OF_LIBRARY(SOLO_STANDARD_LIBRARY);
