#pragma once

#include <vector>

#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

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
  void take_turn() noexcept;
  /// Delivers some messages from other threads, and runs none of the work that they start.
  void read_inbox() noexcept { loop_.read_inbox(); }
  /// The timers that share the earliest deadline, if that has come, in the order of their arming.
  void list_due(std::vector<Timer*>& due);
  void expire(Timer& timer) noexcept;

 private:
  LoopCore& loop_;
};

}  // namespace solo::detail
