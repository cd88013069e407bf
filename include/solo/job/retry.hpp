#pragma once

#include <chrono>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/delay.hpp"
#include "solo/job/detail/action.hpp"
#include "solo/job/waits.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

/// For `retry`. A value outside its range is an argument error.
struct RetryPolicy {
  /// The most calls of the action, the first included. At least 1.
  int attempts = 3;
  /// The pause after the first failure.
  Delay delay = std::chrono::milliseconds(100);
  /// Each pause is this many times the one before. At least 1.
  double factor = 2;
  /// No pause is longer.
  Delay max_delay = std::chrono::seconds(30);
  /// Each pause is shortened by a random share of up to this, from 0 to 1. The shares follow from
  /// the loop's clock, so they repeat from run to run in virtual time.
  double jitter = 0.2;
  /// Which errors are worth another attempt. The default is all.
  Callback<bool(const Failed&)> retry_if{};
};

namespace detail {

/// The course of one `retry`.
class SOLO_API Backoff {
 public:
  /// Errors call the policy `name`.
  explicit Backoff(RetryPolicy policy, const char* name = "RetryPolicy");

  static void begin_attempt(Fiber& /*fiber*/) noexcept {}
  /// The pause before the next attempt, or none if the error is final. It throws what `retry_if`
  /// does.
  std::optional<Duration> after(const std::exception_ptr& error, Fiber& fiber);
  /// The next pause is the first again.
  void forget_pauses() noexcept { next_delay_ = policy_.delay; }
  void forget_attempts() noexcept { attempts_left_ = policy_.attempts; }

 private:
  RetryPolicy policy_;
  int attempts_left_ = policy_.attempts;
  Duration next_delay_ = policy_.delay;
};

template <class Course, class F>
Task<typename ActionTraits<F>::Result> retry_action(Course course, F action) {
  Fiber& fiber = co_await ThisFiber();
  Slot<typename ActionTraits<F>::Result> result;
  for (;;) {
    course.begin_attempt(fiber);
    std::exception_ptr error = co_await Settled(detail::perform<F>(action, result));
    if (!error) co_return result.take();
    const std::optional<Duration> pause = course.after(error, fiber);
    if (!pause) co_await FailWith(std::move(error));
    co_await sleep(*pause);
  }
}

template <class Course, class F>
auto make_retry(Course course, F&& action) {
  constexpr bool is_callable = std::invocable<std::decay_t<F>&>;
  static_assert(is_callable,
                "retry makes each attempt anew, as does supervise, so it takes a callable with no "
                "parameters, as in [&] { return fetch(); }");
  if constexpr (is_callable) {
    return retry_action<Course, std::decay_t<F>>(std::move(course), std::forward<F>(action));
  } else {
    return Task<>();
  }
}

}  // namespace detail

/// A task that calls `action` and awaits what it returns, again after each error that the policy
/// allows, and gives the first value or throws the last error. A cancellation stops it in an
/// attempt or a pause. A `Cancelled` is final, unless it is another job's timeout.
template <class F>
auto retry(const RetryPolicy& policy, F&& action) {
  return detail::checked<F>(detail::make_retry(detail::Backoff(policy), std::forward<F>(action)));
}
template <class F>
auto retry(RetryPolicy&& policy, F&& action) {
  return detail::checked<detail::BracedOptions>(
      detail::make_retry(detail::Backoff(std::move(policy)), std::forward<F>(action)));
}

}  // namespace solo

SOLO_END_COROUTINES
