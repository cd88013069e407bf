#pragma once

#include <gtest/gtest.h>

#include <cstdint>

/// For a test in which solo must see that a closure of several captures refers to a local.
#if UINTPTR_MAX == UINT32_MAX
#define SKIP_UNLESS_CLOSURES_ARE_READ() GTEST_SKIP() << "Addresses of 32 bits look like numbers"
#else
#define SKIP_UNLESS_CLOSURES_ARE_READ() static_cast<void>(0)
#endif
