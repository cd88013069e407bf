#include "solo/job/retry.hpp"

#include <algorithm>
#include <cstdint>

#include "job/support.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

/// A number in [0, 1) that differs between moments, jobs and attempts.
double jitter_share(const JobCore& job, int attempt) noexcept {
  auto bits = static_cast<std::uint64_t>(job.loop->now().time_since_epoch().count());
  bits ^= (std::uint64_t{job.id} << 32U) + static_cast<std::uint64_t>(attempt);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31U)) * 0x9E3779B97F4A7C15U;
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

Duration scaled_pause(Duration pause, double factor) noexcept {
  if (pause == Duration::zero()) return pause;
  return to_duration(std::chrono::duration<double, Duration::period>(pause) * factor);
}

bool ends_retrying(const std::exception_ptr& error, const JobCore& job) noexcept {
  if (!is_cancelled_exception(error)) return false;
  return job.outcome.is_cancelled() || !cancellation_in(error).is<TimeoutCancelReason>();
}

}  // namespace

Backoff::Backoff(RetryPolicy policy) : policy_(std::move(policy)) {
  if (policy_.attempts < 1) throw ArgumentError("a RetryPolicy needs attempts >= 1");
  if (policy_.delay < Duration::zero() || policy_.max_delay < Duration::zero()) {
    throw ArgumentError("a RetryPolicy needs delay >= 0 and max_delay >= 0");
  }
  // Written so that NaN fails too.
  if (!(policy_.factor >= 1)) throw ArgumentError("a RetryPolicy needs factor >= 1");
  if (!(policy_.jitter >= 0 && policy_.jitter <= 1)) {
    throw ArgumentError("a RetryPolicy needs a jitter from 0 to 1");
  }
}

std::optional<Duration> Backoff::after(const std::exception_ptr& error, Fiber& fiber) {
  const JobCore& job = fiber.job();
  if (--policy_.attempts == 0 || fiber.must_stop() || ends_retrying(error, job)) return {};
  if (policy_.retry_if && !policy_.retry_if(Failed(error))) return {};

  const Duration full = std::min(policy_.delay, policy_.max_delay);
  policy_.delay = scaled_pause(full, policy_.factor);
  trace(*job.loop, [&] { return job.name() + " will retry after " + Failed(error).message(); });
  const double cut = policy_.jitter * jitter_share(job, policy_.attempts);
  return full - std::min(full, scaled_pause(full, cut));
}

}  // namespace solo::detail
