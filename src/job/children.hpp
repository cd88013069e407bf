#pragma once

#include "job/borrowers.hpp"
#include "job/plain_path.hpp"
#include "solo/job/detail/job_calls.hpp"

namespace solo::detail {

/// Throws if `child` cannot be one of that job's.
void require_adoptable(const JobCore& parent, const JobCore& child);

/// `become_child_of` with all that it may involve. Returns whether the child may start.
bool admit(JobCore& parent, JobCore& child, const Cancelled* refusal);

/// Whether `admit` would have nothing to do but `become_child_of`.
inline bool is_plain_adoption(const JobCore& parent, const JobCore& child) noexcept {
  return !parent.has(mark::cancelled | mark::wary_parent) && child.scope == parent.scope &&
         !child.needs_ruling();
}

SOLO_INLINE void start_admitted(JobCore& parent, JobCore& child) noexcept {
  parent.children.push(child);
  child.start();
  if (child.phase() == Phase::body) note_borrows(parent, child);
}

/// Makes the job a child and starts it, unless there is a `refusal`, its start rules give one or
/// the parent is cancelled: then it ends unstarted. Throws what its start rules throw.
SOLO_INLINE void adopt(JobCore& parent, JobCore& child, const Cancelled* refusal = nullptr) {
  if (refusal == nullptr && is_plain_adoption(parent, child)) {
    child.become_child_of(parent);
  } else if (!admit(parent, child, refusal)) {
    return;
  }
  start_admitted(parent, child);
}

}  // namespace solo::detail
