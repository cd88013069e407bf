#pragma once

#include <cstddef>

#include "solo/job/any_job.hpp"

namespace solo::detail {

/// What is behind a `Completion` that is not the end of one job: a job with no body, which ends
/// when it is opened.
class Latch : public TypedJob<void> {
 public:
  /// `call` names it for people, as in `close()`.
  Latch(LoopCore& home, const char* call)
      : TypedJob(*Scope::plain(home), std::source_location()), call_(call) {
    set_kind(*this, Kind::latch);
  }

  void open() noexcept {
    become_stray();
    finish_unstarted();
  }
  const char* call() const noexcept { return call_; }
  /// The jobs that must end before it opens.
  virtual void find_blockers(Blockers& blockers) const = 0;

 private:
  const char* call_;
};

/// Completes when all of the jobs have finished.
Completion end_of_all(LoopCore& loop, const char* call, const Vector<Ref<JobCore>>& jobs);

}  // namespace solo::detail
