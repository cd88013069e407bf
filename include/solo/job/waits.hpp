#pragma once

#include <chrono>

#include "solo/job/detail/fiber.hpp"
#include "solo/loop/time.hpp"

namespace solo {

struct Sleep;
struct Yield;

namespace detail {

class SleepWait final : public Wait, Timer {
 public:
  explicit SleepWait(const Sleep& sleep) noexcept;

  bool start() noexcept {
    loop().arm(*this, delay_);
    return true;
  }
  static void result() noexcept {}

  const char* what() const noexcept override { return "a timer"; }
  void interrupt() noexcept override {
    loop().disarm(*this);
    complete();
  }

 private:
  void expire() noexcept override { complete(); }

  Duration delay_;
};

class YieldWait final : public Wait {
 public:
  explicit YieldWait(const Yield& /*yield*/) noexcept {}

  bool start() noexcept {
    complete();
    return true;
  }
  static void result() noexcept {}

  const char* what() const noexcept override { return "its next turn"; }
};

}  // namespace detail

/// What `sleep` gives. It can be awaited any number of times.
struct [[nodiscard]] Sleep {
  using wait_type = detail::SleepWait;
  /// It counts from each `co_await`.
  Duration delay;
};

/// What `yield` gives.
struct [[nodiscard]] Yield {
  using wait_type = detail::YieldWait;
};

inline detail::SleepWait::SleepWait(const Sleep& sleep) noexcept : delay_(sleep.delay) {}

/// Waits on the loop's clock, from the `co_await`. Cancelling the job removes the timer. A delay of
/// zero or less is still a timer, so it ends after the work that is ready.
template <class Rep, class Period>
constexpr Sleep sleep(std::chrono::duration<Rep, Period> delay) noexcept {
  return {to_duration(delay)};
}
constexpr Sleep sleep() noexcept { return {Duration::zero()}; }

/// Waits behind the work that is ready, with no timer.
constexpr Yield yield() noexcept { return {}; }

}  // namespace solo
