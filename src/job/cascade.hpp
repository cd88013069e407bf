#pragma once

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// One request to cancel, with all that follows from it down a tree and along chains. Neither
/// costs any stack.
class Cascade : Pinned {
 public:
  Verdict ask(JobCore& job, const Cancelled& request, Force force) noexcept;
  /// Passes on the cancellation that `top` has just accepted.
  void spread(JobCore& top) noexcept;
  /// Asks the neighbours of the jobs cancelled so far, and theirs.
  void follow_links() noexcept;

 private:
  struct Link {
    Ref<JobCore> job;
    Cancelled request;
  };

  /// Runs the job's callbacks and interrupts its wait. Returns its next older sibling.
  JobCore* tell(JobCore& job) noexcept;
  void note_links(JobCore& job) noexcept;

  Vector<Link> links_;
};

}  // namespace solo::detail
