#pragma once

#include <cstdint>

#include "solo/loop/detail/loop_core.hpp"

namespace solo {

struct AnyTransition;
class Cancelled;
class LogMessage;

namespace detail {

class ControllerCore;
class Fiber;
class JobCore;
enum class Verdict : std::uint8_t;

/// How diagnostics and the explorer hear all that happens on a loop, until either is destroyed. A
/// loop may have several. What a hook throws goes to the uncaught handler.
class Probe : Pinned {
 public:
  virtual ~Probe() { detach(); }

  virtual void on_queued(JobCore& /*job*/) {}
  virtual void on_start(JobCore& /*job*/) {}
  virtual void on_suspend(Fiber& /*fiber*/) {}
  /// A request that was not ignored.
  virtual void on_cancel(JobCore& /*job*/, const Cancelled& /*request*/, Verdict /*verdict*/) {}
  virtual void on_error(JobCore& /*job*/, const Failed& /*failure*/) {}
  virtual void on_log(JobCore& /*job*/, const LogMessage& /*message*/) {}
  /// Its body has failed, and it has yet to wait for its children or its cleanup.
  virtual void on_failed_early(JobCore& /*job*/) {}
  /// Once for every job, before its state handler.
  virtual void on_finish(JobCore& /*job*/) {}
  /// The job is `EventLoop::run`'s own wrapper of an awaitable.
  virtual void on_driver(JobCore& /*job*/) {}

  virtual void on_create(ControllerCore& /*controller*/) {}
  virtual void on_change(ControllerCore& /*controller*/, const AnyTransition& /*change*/) {}
  /// Again if a drain gives way.
  virtual void on_closing(ControllerCore& /*controller*/) {}
  /// Its `close` has nothing left to wait for. This may come more than once.
  virtual void on_closed(ControllerCore& /*controller*/) {}
  virtual void on_delete(ControllerCore& /*controller*/) {}

  /// The loop has ended its jobs and let go of this probe, which may delete itself.
  virtual void on_loop_end() noexcept {}

  /// Null once the loop is gone.
  LoopCore* loop() const noexcept { return loop_; }
  Probe* next() const noexcept { return next_; }
  void detach() noexcept;

 protected:
  /// Throws if this is not the loop's thread, or if the loop is ending.
  explicit Probe(LoopCore& loop);

 private:
  LoopCore* loop_;
  Probe* next_ = nullptr;
};

}  // namespace detail
}  // namespace solo
