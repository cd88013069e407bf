#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

namespace detail {

/// How `EventLoop::run` waits for an `X`. The job layer defines it.
template <class X>
struct Runner;

}  // namespace detail

/// The built-in loop. It belongs to the thread that made it.
class SOLO_API EventLoop : public Loop {
 public:
  EventLoop();
  ~EventLoop() override;

  /// Runs until nothing is left: no ready work, no timer and nothing expected from outside.
  void run() { run_until(nullptr); }

  /// Runs until a job or an awaitable ends, and gives what `co_await` would. Throws `Deadlock` if
  /// nothing is left to do before then.
  template <class X>
  auto run(X&& awaited) {
    return detail::Runner<std::remove_cvref_t<X>>::run(*this, std::forward<X>(awaited));
  }

  /// Runs until `is_over` says so between two batches, and returns false if nothing is left first.
  bool run_until(const Callback<bool()>& is_over);

  /// Runs one bounded batch without blocking, and returns whether more work is ready.
  bool poll();

  /// Hands the loop, with all that is on it, to the calling thread. The previous thread must have
  /// stopped using it.
  void move_to_this_thread() noexcept { bind_to_this_thread(); }

 protected:
  void wake() noexcept override;

  /// Waits until the backlog needs another batch. Returns false if it never will.
  virtual bool wait_for_work(const Backlog& backlog);
  /// Called as `run` or `poll` returns.
  virtual void after_running() {}
  /// Throws unless this thread may run the loop now.
  void require_runnable() const;

 private:
  struct Alarm;
  std::unique_ptr<Alarm> alarm_;
};

}  // namespace solo
