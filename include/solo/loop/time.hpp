#pragma once

#include <chrono>

namespace solo {

/// The `Clock` of every loop, with its `Duration` and `TimePoint`. Read the time from `Loop::now`,
/// which a `TestLoop` makes virtual.
using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

/// Any duration as a `Duration`, rounded up. One too long to represent becomes the longest.
template <class Rep, class Period>
constexpr Duration to_duration(std::chrono::duration<Rep, Period> span) noexcept {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds limit = Seconds((Duration::max)()) - Seconds(1);
  if (Seconds(span) > limit) return (Duration::max)();
  if (Seconds(span) > -limit) return std::chrono::ceil<Duration>(span);
  return (Duration::min)();
}

/// `from + delay`, where a negative delay is zero and the sum cannot overflow.
constexpr TimePoint time_after(TimePoint from, Duration delay) noexcept {
  if (delay <= Duration::zero()) return from;
  return from > (TimePoint::max)() - delay ? (TimePoint::max)() : from + delay;
}

}  // namespace solo
