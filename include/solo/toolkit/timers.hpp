#pragma once

#include "solo/export.hpp"
#include "solo/job/custom_wait.hpp"
#include "solo/job/delay.hpp"
#include "solo/job/stream.hpp"

namespace solo {

/// What `sleep_until` gives: a `Waitable`.
class [[nodiscard]] SleepUntil {
 public:
  /// `time` is on the loop's clock.
  explicit SleepUntil(TimePoint time) noexcept : time_(time) {}

  static const char* what() noexcept { return "a timer"; }
  bool ready(Waker& waker) const noexcept { return waker.reached(time_); }
  static void take() noexcept {}

 private:
  TimePoint time_;
};

/// Waits until the loop's clock, `loop.now()`, has reached `time`, and not at all if it has.
template <class D>
SleepUntil sleep_until(std::chrono::time_point<Clock, D> time) noexcept {
  return SleepUntil(TimePoint(to_duration(time.time_since_epoch())));
}

/// Ticks at whole multiples of `period` after the stream is first read, each of which is the time
/// at which it fell due. A reader that is late gets the latest tick at once and misses those before
/// it, so ticks neither drift nor burst. A period of zero or less is an argument error.
SOLO_API Stream<TimePoint> every(Delay period);

}  // namespace solo
