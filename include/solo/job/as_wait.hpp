#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/polled_wait.hpp"
#include "solo/job/timeout.hpp"
#include "solo/job/waits.hpp"

namespace solo {
namespace detail {

/// A task that runs for a `Waitable` on a fiber of its own, so that it can stop without its job.
class SOLO_API Branch {
 public:
  Branch() = default;
  Branch(Branch&& other) noexcept : fiber_(std::exchange(other.fiber_, nullptr)) {}
  ~Branch();

  bool has_begun() const noexcept { return fiber_ != nullptr; }
  /// Runs the task up to its first suspension.
  void begin(Task<> task, Waker& waker);
  bool has_returned() const noexcept;
  StopResult stop() noexcept;
  void rethrow_if_failed() const;
  const char* what() const noexcept;

 private:
  /// It owns a count.
  TimedFiber* fiber_ = nullptr;
};

template <class K>
class BranchWait {
 public:
  BranchWait(std::in_place_t /*tag*/, K action) : action_(static_cast<K&&>(action)) {}

  const char* what() const noexcept { return branch_.what(); }
  bool ready(Waker& waker) {
    if (!branch_.has_begun()) {
      branch_.begin(detail::perform_owned<K>(static_cast<K&&>(action_), result_), waker);
    }
    return branch_.has_returned();
  }
  StopResult stop(Waker& /*waker*/) noexcept { return branch_.stop(); }
  Awaited<K> take() {
    branch_.rethrow_if_failed();
    return result_.take();
  }

 private:
  K action_;
  Slot<Awaited<K>> result_;
  Branch branch_;
};

/// A `sleep` that needs no fiber.
class DelayWait {
 public:
  explicit DelayWait(Duration delay) noexcept : delay_(delay) {}

  static const char* what() noexcept { return "a timer"; }
  bool ready(Waker& waker) {
    if (end_) return waker.reached(*end_);
    end_ = time_after(waker.now(), delay_);
    // Like any sleep, one of no length lets what is ready go first.
    if (waker.reached(*end_)) waker.wake();
    return false;
  }
  static void take() noexcept {}

 private:
  Duration delay_;
  std::optional<TimePoint> end_;
};

}  // namespace detail

/// Anything that a `Task` can await, as a `Waitable`, for a wait that is made of others. What is
/// not one already begins when it is first asked `ready`, and `stop` stops it as `with_timeout`
/// would.
template <class X>
Waitable auto as_wait(X&& awaitable) {
  using Plain = detail::Plain<X>;
  static_assert(detail::Awaitable<X>, "this cannot be awaited in a solo::Task");
  static_assert(!detail::is_future_of_children<Plain>,
                "a child is always awaited to its end: use ctx.race, or await the child's handle");
  detail::refuse_if_unbound<X>();
  if constexpr (Waitable<Plain>) {
    detail::refuse_if_aggregate_wait<X>();
    return Plain(detail::pass_wait(std::forward<X>(awaitable)));
  } else if constexpr (std::same_as<Plain, Sleep>) {
    return detail::DelayWait(awaitable.delay);
  } else {
    return detail::BranchWait<detail::Kept<X>>(std::in_place,
                                               detail::keep_action(std::forward<X>(awaitable)));
  }
}

}  // namespace solo
