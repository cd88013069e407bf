#pragma once

#include <chrono>

#include "solo/export.hpp"
#include "solo/loop/detail/platform.hpp"
#include "solo/loop/time.hpp"

namespace solo::detail {

/// Bounds a run of steps by their number and by time.
///
/// A reading of the clock costs as much as a quick step. So the steps are given out in strides,
/// with a reading between two, and the strides grow for as long as the steps are quick.
class SOLO_API Budget {
 public:
  static constexpr int default_steps = 1024;
  static constexpr Duration default_time = std::chrono::milliseconds(4);
  /// With this as the time, the clock is never read.
  static constexpr Duration no_time_limit = (Duration::max)();

  Budget() noexcept { renew(); }
  Budget(int steps, Duration time) noexcept : steps_(steps), time_(time) { renew(); }

  /// Whether there is room for one more step, which is then counted.
  SOLO_INLINE bool take_step() noexcept { return --left_in_stride_ >= 0 || begin_stride(); }
  bool is_spent() const noexcept { return left_in_stride_ <= 0 && left_after_stride_ == 0; }
  int steps_taken() const noexcept { return steps_ - left_after_stride_ - left_in_stride_; }

  void renew() noexcept {
    left_in_stride_ = first_stride_;
    left_after_stride_ = steps_ - first_stride_;
    stride_ = 0;
  }

  Duration time() const noexcept { return time_; }
  void set_time(Duration time) noexcept { time_ = time; }

 private:
  static constexpr int untimed_steps = 3;

  bool begin_stride() noexcept;

  int left_in_stride_;
  int left_after_stride_;
  /// Zero until the clock has been read.
  int stride_;
  int steps_ = default_steps;
  /// Most batches are a step or two, which need no reading, unless the last ones were slow.
  int first_stride_ = untimed_steps;
  Duration time_ = default_time;
  TimePoint first_reading_{};
  TimePoint last_reading_{};
};

}  // namespace solo::detail
