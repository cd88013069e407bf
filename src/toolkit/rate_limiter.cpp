#include "solo/toolkit/rate_limiter.hpp"

#include <algorithm>

#include "toolkit/shared_state.hpp"

namespace solo {

/// It counts no tokens, but keeps the time from which there is one.
struct RateLimiter::Bucket {
  Bucket(std::int64_t count, Duration period, std::int64_t burst) noexcept
      // Rounded up, so that the rate is never above what was asked for.
      : interval((period - Duration(1)) / count + Duration(1)),
        reserve(burst - 1 > Duration::max() / interval ? Duration::max() : (burst - 1) * interval) {
  }

  void take_token(TimePoint now) noexcept {
    const TimePoint if_full = now < TimePoint::min() + reserve ? TimePoint::min() : now - reserve;
    next_token = time_after(std::max(next_token, if_full), interval);
  }

  /// The time in which it gains one token.
  const Duration interval;
  /// The time in which it gains all that it can hold but one.
  const Duration reserve;
  TimePoint next_token = TimePoint::min();
  /// Only the first in line watches the clock.
  WaitQueue waiters{1};
};

RateLimiter::RateLimiter(std::int64_t count, Delay period, std::optional<std::int64_t> burst) {
  if (count < 1 || period <= Duration::zero() || burst.value_or(count) < 1) {
    throw ArgumentError("a RateLimiter needs a count, a period and a burst above zero");
  }
  bucket_ = std::make_shared<Bucket>(count, period, burst.value_or(count));
}

bool RateLimiter::try_acquire(TimePoint now) const {
  Bucket& bucket = toolkit_detail::shared_state(bucket_, "RateLimiter");
  if (bucket.waiters.spare() == 0 || now < bucket.next_token) return false;
  bucket.take_token(now);
  return true;
}

bool RateLimiter::Acquiring::ready(Waker& waker) {
  Bucket& bucket = toolkit_detail::shared_state(bucket_, "RateLimiter");
  if (!bucket.waiters.admits(place_, waker)) return false;
  ready_at_ = waker.now();
  return ready_at_ >= bucket.next_token || waker.reached(bucket.next_token);
}

void RateLimiter::Acquiring::take() noexcept { bucket_->take_token(ready_at_); }

}  // namespace solo
