#pragma once

// What solo's headers ask of the compiler beyond the standard, in each compiler's spelling.

#include <version>

#include "solo/export.hpp"

#ifdef _LIBCPP_HAS_NO_EXPERIMENTAL_STOP_TOKEN
#error \
    "solo needs std::stop_token, which libc++ before version 20 has only with -fexperimental-library"
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define SOLO_ALWAYS_INLINE __forceinline
#define SOLO_NOINLINE __declspec(noinline)
#define SOLO_FLATTEN
#define SOLO_STACK_POSITION() _AddressOfReturnAddress()
#define SOLO_RETURN_ADDRESS() _ReturnAddress()
#define SOLO_SIGNATURE __FUNCSIG__
#else
#define SOLO_ALWAYS_INLINE [[gnu::always_inline]] inline
#define SOLO_NOINLINE [[gnu::noinline]]
/// Inlines all that the function calls, as far as those that say `SOLO_NOINLINE`.
#define SOLO_FLATTEN [[gnu::flatten]]
/// An address on the machine's stack, above the locals of the function that asks and below those of
/// its callers. The address of a local would not do, since a sanitizer may keep those elsewhere.
#define SOLO_STACK_POSITION() __builtin_frame_address(0)
#ifdef __EMSCRIPTEN__
// WebAssembly hides its return addresses. The library asks JavaScript for them.
#define SOLO_RETURN_ADDRESS() nullptr
#else
#define SOLO_RETURN_ADDRESS() __builtin_return_address(0)
#endif
/// The function's name, with its template arguments.
#define SOLO_SIGNATURE __PRETTY_FUNCTION__
#endif

/// For the few steps that every job takes. Compilers take most of a coroutine to be cold, and would
/// call them.
#ifdef __OPTIMIZE__
#define SOLO_INLINE SOLO_ALWAYS_INLINE
#else
#define SOLO_INLINE inline
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define SOLO_PRAGMA(words) _Pragma(#words)
/// Turns off a warning that GCC gives wrongly, as far as `SOLO_END_GCC_SILENCE`.
#define SOLO_BEGIN_GCC_SILENCE(warning) \
  SOLO_PRAGMA(GCC diagnostic push) SOLO_PRAGMA(GCC diagnostic ignored warning)
#define SOLO_END_GCC_SILENCE SOLO_PRAGMA(GCC diagnostic pop)
#else
#define SOLO_BEGIN_GCC_SILENCE(warning)
#define SOLO_END_GCC_SILENCE
#endif

/// These stand round a header that has coroutines. In a unity build, GCC warns when the frame of
/// one holds a lambda of the program's.
#define SOLO_BEGIN_COROUTINES SOLO_BEGIN_GCC_SILENCE("-Wsubobject-linkage")
#define SOLO_END_COROUTINES SOLO_END_GCC_SILENCE

// Microsoft's ABI ignores the standard attribute, under Clang too.
#ifdef _MSC_VER
#define SOLO_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define SOLO_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

/// `SOLO_DECLARE_PER_THREAD(Type, name);` in a header, with `SOLO_DEFINE_PER_THREAD(Type, name);`
/// in the library, gives `Type& name()`: the calling thread's own. A DLL cannot export a
/// `thread_local`, so on Windows this is a real call.
#ifdef _WIN32
#define SOLO_DECLARE_PER_THREAD(Type, name) SOLO_API Type& name() noexcept
#else
#define SOLO_DECLARE_PER_THREAD(Type, name)                            \
  SOLO_API extern constinit thread_local Type name##_variable;         \
  SOLO_ALWAYS_INLINE Type& name() noexcept { return name##_variable; } \
  static_assert(true)
#endif
