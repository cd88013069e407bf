#include "solo/job/retry.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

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
  return job.is_cancelled() || !cancellation_in(error).is<TimeoutCancelReason>();
}

}  // namespace

Backoff::Backoff(RetryPolicy policy, const char* name) : policy_(std::move(policy)) {
  const auto require = [name](bool holds, const char* need) {
    if (!holds) throw ArgumentError(std::string("a ") + name + " needs " + need);
  };
  require(policy_.attempts >= 1, "attempts >= 1");
  require(policy_.delay >= Duration::zero() && policy_.max_delay >= Duration::zero(),
          "delay >= 0 and max_delay >= 0");
  require(policy_.factor >= 1, "factor >= 1");
  require(policy_.jitter >= 0 && policy_.jitter <= 1, "a jitter from 0 to 1");
}

std::optional<Duration> Backoff::after(const std::exception_ptr& error, Fiber& fiber) {
  const JobCore& job = fiber.job();
  if (--attempts_left_ == 0 || fiber.must_stop() || ends_retrying(error, job)) return {};
  if (policy_.retry_if && !policy_.retry_if(Failed(error))) return {};

  const Duration full = std::min<Duration>(next_delay_, policy_.max_delay);
  next_delay_ = scaled_pause(full, policy_.factor);
  trace(*job.loop, [&] { return job.name() + " will retry after " + Failed(error).message(); });
  const double cut = policy_.jitter * jitter_share(job, attempts_left_);
  return full - std::min(full, scaled_pause(full, cut));
}

}  // namespace solo::detail
