#pragma once

#include <chrono>
#include <exception>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/retry.hpp"

namespace solo {

/// For `supervise`. A value outside its range is an argument error.
struct SupervisePolicy {
  /// `delay`, `factor`, `max_delay` and `jitter` give the pauses, as in a `RetryPolicy`.
  Delay delay = std::chrono::milliseconds(100);
  double factor = 2;
  Delay max_delay = std::chrono::seconds(30);
  double jitter = 0.2;
  /// After a run that has lasted this long, the pause is `delay` again.
  Delay healthy_after = std::chrono::seconds(30);
  /// Which errors are worth a restart. The default is all.
  Callback<bool(const Failed&)> restart_if{};
  /// Hears each error that leads to a restart. Without it they are the job's stray errors, which
  /// its observers hear and somebody answers for.
  Callback<void(const Failed&)> on_failure{};
};

namespace detail {

/// The course of one `supervise`.
class SOLO_API Supervision {
 public:
  explicit Supervision(SupervisePolicy policy);

  void begin_attempt(Fiber& fiber) noexcept;
  /// As `Backoff::after`. It also throws what `on_failure` does.
  std::optional<Duration> after(const std::exception_ptr& error, Fiber& fiber);

 private:
  Backoff backoff_;
  Duration healthy_after_;
  Callback<void(const Failed&)> on_failure_;
  TimePoint run_began_;
};

}  // namespace detail

/// A task that calls `action` and awaits what it returns, and after a pause does so again each time
/// that it fails or lets out another job's timeout. It ends when a run returns, with that value, or
/// with an error that `restart_if` refuses, or any other `Cancelled`. A cancellation stops it in a
/// run or a pause.
template <class F>
auto supervise(const SupervisePolicy& policy, F&& action) {
  return detail::checked<F>(
      detail::make_retry(detail::Supervision(policy), std::forward<F>(action)));
}
template <class F>
auto supervise(SupervisePolicy&& policy, F&& action) {
  return detail::checked<detail::BracedOptions>(
      detail::make_retry(detail::Supervision(std::move(policy)), std::forward<F>(action)));
}

}  // namespace solo
