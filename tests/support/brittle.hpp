#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "support/thrown.hpp"

namespace support {

/// Counts down the copies and moves of `Brittle`, and has one of them throw.
struct Fuse {
  static void burn() {
    if (steps_left >= 0 && steps_left-- == 0) throw Boom("brittle");
  }
  /// Returns whether it had blown.
  static bool put_out() { return std::exchange(steps_left, -1) < 0; }

  static inline int steps_left = -1;
};

/// A text whose copy or move may throw. A move that succeeds empties its source.
struct Brittle {
  Brittle(std::string its_text) : text(std::move(its_text)) {}
  Brittle(const Brittle& other) : text((Fuse::burn(), other.text)) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): that it throws is its purpose.
  Brittle(Brittle&& other) : text((Fuse::burn(), std::exchange(other.text, "<moved from>"))) {}
  Brittle& operator=(const Brittle& other) = default;
  bool operator==(const Brittle&) const = default;

  std::string text;
};

/// Calls `trial(light)` with the first copy or move after `light()` throwing, then the second, and
/// so on. It returns what `Fuse::put_out` did, and the sweep ends when nothing threw.
template <class F>
void sweep_throws(F trial) {
  int nth = 0;
  for (bool has_blown = true; has_blown && !::testing::Test::HasFailure(); ++nth) {
    SCOPED_TRACE("the throw is at step " + std::to_string(nth));
    has_blown = trial([nth] { Fuse::steps_left = nth; });
  }
  EXPECT_GT(nth, 1);
}

}  // namespace support
