#pragma once

// For the few short paths that every job takes, where the compiler's own guesses are wrong: it
// takes pointers to be set, and most of a coroutine to be cold.

#ifdef __OPTIMIZE__
#define SOLO_INLINE [[gnu::always_inline]] inline
#else
#define SOLO_INLINE inline
#endif

#define SOLO_RARELY(condition) (__builtin_expect(static_cast<bool>(condition), 0) != 0)
