#pragma once

#include <chrono>
#include <cstdint>

#include "solo/job/options.hpp"

namespace solo {

/// When an accumulator's groups become ready to start: `debounce` and `throttle` make one. The
/// default, like a zero span, is at once.
struct Timing {
  /// Whether it is a `debounce`, a `throttle` or `none`.
  enum class Kind : std::uint8_t { none, debounce, throttle };

  /// The `kind`, and its `span`: the quiet of a debounce, or the interval of a throttle.
  Kind kind = Kind::none;
  Duration span{};
  /// Only for a debounce.
  Timeout max_wait{};
  /// Only for a throttle.
  bool start_at_once = true;
};

/// A group is ready `quiet` after its latest event, or `max_wait` after its first if that is
/// sooner.
template <class Rep, class Period>
Timing debounce(std::chrono::duration<Rep, Period> quiet, Timeout max_wait = {}) noexcept {
  return {.kind = Timing::Kind::debounce, .span = to_duration(quiet), .max_wait = max_wait};
}

/// For `throttle`.
struct ThrottleOptions {
  /// If false, the first group after a rest waits for an interval too.
  bool start_at_once = true;
};

/// Each start of a group begins an `interval` in which no other group of the accumulator is ready.
template <class Rep, class Period>
Timing throttle(std::chrono::duration<Rep, Period> interval,
                ThrottleOptions options = {}) noexcept {
  return {.kind = Timing::Kind::throttle,
          .span = to_duration(interval),
          .start_at_once = options.start_at_once};
}

/// Which group a new event joins. If there is no such group, a new one is queued at the tail.
enum class AccumulationPolicy : std::uint8_t {
  /// The open group, where it stands.
  join,
  /// The open group, which moves to the tail.
  replace,
  /// The open group only if it is last in the queue.
  adjacent,
};

}  // namespace solo
