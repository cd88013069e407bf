#pragma once

#include "solo/job/detail/job_core.hpp"

// Children that refer to their parent's locals, and must not run on once those are gone.

namespace solo::detail {

void mark_if_borrowing(const JobCore& parent, JobCore& child, const Frame& body) noexcept;

/// For a child that has just started and is suspended.
inline void note_borrows(const JobCore& parent, JobCore& child) noexcept {
  const Frame* body = child.top;
  if (body == nullptr) return;
  while (body->caller != nullptr) body = body->caller;
  if (body->references != nullptr) mark_if_borrowing(parent, child, *body);
}

/// Whether the body of `child`, begun or not, refers to locals that `parent` has now.
bool would_borrow(const JobCore& parent, const JobCore& child) noexcept;
/// Cancels a child of `parent`'s, since the locals of `lender` that it refers to are gone.
void stop_borrower(JobCore& parent, const JobCore& lender, JobCore& child,
                   bool is_reported) noexcept;

/// The parent's body has returned or thrown. Only after a return is that a mistake to report.
void stop_borrowing_children(JobCore& parent, bool has_returned) noexcept;

/// For a child with `mark::borrows_from_helper`, before each of its turns.
void stop_if_lender_is_gone(JobCore& child) noexcept;

}  // namespace solo::detail
