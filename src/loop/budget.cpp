#include "solo/loop/detail/budget.hpp"

#include <algorithm>

namespace solo::detail {
namespace {

/// The most steps between two readings, and so the most by which a batch can overrun its time.
constexpr int longest_stride = 32;

}  // namespace

SOLO_NOINLINE bool Budget::begin_stride() noexcept {
  left_in_stride_ = 0;
  if (left_after_stride_ == 0) return false;

  if (time_ == no_time_limit) {
    stride_ = left_after_stride_;
  } else if (const TimePoint now = Clock::now(); stride_ == 0) {
    first_reading_ = last_reading_ = now;
    first_stride_ = untimed_steps;
    stride_ = 1;
  } else if (now - first_reading_ >= time_) {
    first_stride_ = 0;
    left_after_stride_ = 0;
    return false;
  } else {
    const bool were_quick = now - last_reading_ < time_ / 16;
    stride_ = were_quick ? std::min(2 * stride_, longest_stride) : 1;
    last_reading_ = now;
  }

  const int given = std::min(stride_, left_after_stride_);
  left_after_stride_ -= given;
  left_in_stride_ = given - 1;
  return true;
}

}  // namespace solo::detail
