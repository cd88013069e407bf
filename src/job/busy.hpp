#pragma once

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// Takes `mark::busy` or `mark::spreading` off the job, and gives it the turn that it has missed.
SOLO_INLINE void end_busy(JobCore& job, Marks which) noexcept {
  // One write: while an exception passes, g++ 12 drops a write that only one branch repeats.
  const bool has_missed_turn = job.has(mark::stalled);
  job.remove_mark(which | mark::stalled);
  if (has_missed_turn) job.loop->post(job);
}

/// Keeps a job from taking its next step while user code runs, which may spin a nested event loop.
class Busy : Pinned {
 public:
  explicit Busy(JobCore& job) noexcept : job_(job), was_busy_(job.has(mark::busy)) {
    job.add_mark(mark::busy);
  }
  ~Busy() {
    if (!was_busy_) end_busy(job_, mark::busy);
  }

 private:
  JobCore& job_;
  bool was_busy_;
};

}  // namespace solo::detail
