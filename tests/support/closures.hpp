#pragma once

#include <gtest/gtest.h>

/// For a test in which solo must see that a closure of several captures refers to a local.
#ifdef __EMSCRIPTEN__
#define SKIP_UNLESS_CLOSURES_ARE_READ() GTEST_SKIP() << "WebAssembly's addresses look like numbers"
#else
#define SKIP_UNLESS_CLOSURES_ARE_READ() static_cast<void>(0)
#endif
