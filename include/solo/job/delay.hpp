#pragma once

#include <chrono>

#include "solo/loop/time.hpp"

namespace solo {

/// A `Duration` that is made from any other, as `to_duration` makes it: one too long to represent
/// becomes the longest.
struct Delay : Duration {
  constexpr Delay() noexcept : Duration(0) {}
  /// Rounds up to the clock's unit.
  template <class Rep, class Period>
  constexpr Delay(std::chrono::duration<Rep, Period> span) noexcept : Duration(to_duration(span)) {}
};

}  // namespace solo
