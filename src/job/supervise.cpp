#include "solo/job/supervise.hpp"

#include <utility>

#include "job/parts.hpp"

namespace solo::detail {

Supervision::Supervision(SupervisePolicy policy)
    : backoff_({.attempts = 2,
                .delay = policy.delay,
                .factor = policy.factor,
                .max_delay = policy.max_delay,
                .jitter = policy.jitter,
                .retry_if = std::move(policy.restart_if)},
               "SupervisePolicy"),
      healthy_after_(policy.healthy_after),
      on_failure_(std::move(policy.on_failure)) {
  if (healthy_after_ < Duration::zero()) {
    throw ArgumentError("a SupervisePolicy needs healthy_after >= 0");
  }
}

void Supervision::begin_attempt(Fiber& fiber) noexcept {
  run_began_ = fiber.loop->now();
  // There is always one more.
  backoff_.forget_attempts();
}

std::optional<Duration> Supervision::after(const std::exception_ptr& error, Fiber& fiber) {
  if (fiber.loop->now() - run_began_ >= healthy_after_) backoff_.forget_pauses();
  const std::optional<Duration> pause = backoff_.after(error, fiber);
  if (pause)
    on_failure_ ? on_failure_(Failed(error))
                : need<ErrorRoute>(fiber.job()).report_unawaited(error);
  return pause;
}

}  // namespace solo::detail
