#pragma once

#include <cstdint>
#include <exception>

#include "solo/job/detail/job_core.hpp"
#include "solo/job/task.hpp"

namespace solo::detail {

class PolledWait;

/// The action of a `with_timeout`, or a branch of a `Waitable`, whose time is up when its result is
/// no longer wanted. It stops with the fiber that waits for it, or alone when its
/// time has run out. It destroys its frames with itself, so a count of it keeps them.
class TimedFiber final : public Fiber, public Counted, public StackLink<TimedFiber>, Timer {
 public:
  /// Null for any other kind of fiber.
  static TimedFiber* from(Fiber& fiber) noexcept {
    return fiber.is_beside_job() ? dynamic_cast<TimedFiber*>(&fiber) : nullptr;
  }

  TimedFiber(Wait& waiter, Task<> action) noexcept;
  ~TimedFiber() override;

  /// Runs it up to its first suspension. Returns whether there was one.
  bool start(Duration limit) noexcept;
  /// The same with no timer, for the wait that it was made with, which is asked when it ends.
  void start_as_branch(PolledWait& waiter) noexcept;
  /// Tells a branch to stop, and stops it within the call if that loses nothing.
  void stop_branch() noexcept;
  /// Tells it to stop, at its present wait or else its next.
  void ask_to_stop() noexcept;
  /// For the loop's destruction.
  void abort() noexcept;

  /// The timed fiber that waits for this one, if it is one.
  TimedFiber* outer() const noexcept { return from(waiter_.fiber()); }
  /// Whether it is stopping because its job is, and not only for a timeout, its own or an outer
  /// one.
  bool is_cancelled() const noexcept;
  /// An `uncancellable` section holds back the timeouts round it.
  void open_section() noexcept;
  void close_section() noexcept;

  JobCore& job() noexcept override { return job_; }
  bool is_unattended() const noexcept override { return is_unattended_; }
  void cover(std::exception_ptr error) noexcept override;

 private:
  void run() noexcept override;
  void expire() noexcept override;
  void run_out_of_time() noexcept;
  void go_on() noexcept;
  template <class F>
  void step(F advance) noexcept;

  Wait& waiter_;
  /// The waiter again, if this is a branch.
  PolledWait* branch_of_ = nullptr;
  JobCore& job_;
  std::uint32_t sections_ = 0;
  bool is_unattended_;
  /// The timer has fallen due once, and is letting the others of that instant go first.
  bool is_due_ = false;
  bool is_expired_ = false;
  /// Its present wait began before it was told to stop.
  bool is_wait_in_time_ = false;
};

}  // namespace solo::detail
