#pragma once

#include <cstdint>
#include <vector>

#include "solo/loop/detail/loop_core.hpp"

// How diagnostics and the explorer hear and steer a loop. The calls on the paths that every job
// takes share their branch with the debug trace or the shutdown, so they cost nothing while off.

namespace solo {

struct AnyTransition;
class Cancelled;
class LogMessage;

namespace detail {

class ControllerCore;
class Fiber;
class JobCore;
enum class Verdict : std::uint8_t;

/// Hears all that happens on a loop, until either is destroyed. A loop may have several. What a
/// hook throws goes to the uncaught handler.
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

/// Runs a loop's batches in its place, a step at a time.
class Conductor : Pinned {
 public:
  /// Returns false to have the host told that nothing is left.
  virtual bool run_batch() noexcept = 0;

 protected:
  explicit Conductor(LoopCore& loop) noexcept : loop_(loop) { loop.conductor = this; }
  ~Conductor() { loop_.conductor = nullptr; }

  /// Null if nothing is ready.
  Work* next_turn() const noexcept { return loop_.ready_.front(); }
  void take_turn() noexcept { loop_.ready_.pop_front()->run(); }
  /// Delivers some messages from other threads, and runs none of the work that they start.
  void read_inbox() noexcept;
  /// The timers that share the earliest deadline, if that has come, in the order of their arming.
  void list_due(std::vector<Timer*>& due);
  void expire(Timer& timer) noexcept;

 private:
  LoopCore& loop_;
};

}  // namespace detail
}  // namespace solo
