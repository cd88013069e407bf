#pragma once

// What the engine asks of the compiler beyond the standard.

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define SOLO_ALWAYS_INLINE __forceinline
#define SOLO_NOINLINE __declspec(noinline)
#define SOLO_FLATTEN
#define SOLO_STACK_POSITION() _AddressOfReturnAddress()
#else
#define SOLO_ALWAYS_INLINE [[gnu::always_inline]] inline
#define SOLO_NOINLINE [[gnu::noinline]]
/// Inlines all that the function calls, as far as those that say `SOLO_NOINLINE`.
#define SOLO_FLATTEN [[gnu::flatten]]
/// An address on the machine's stack, above the locals of the function that asks and below those of
/// its callers. The address of a local would not do, since a sanitizer may keep those elsewhere.
#define SOLO_STACK_POSITION() __builtin_frame_address(0)
#endif

/// For the few steps that every job takes. Compilers take most of a coroutine to be cold, and would
/// call them.
#ifdef __OPTIMIZE__
#define SOLO_INLINE SOLO_ALWAYS_INLINE
#else
#define SOLO_INLINE inline
#endif
