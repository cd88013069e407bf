#pragma once

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// Throws if `child` cannot be one of that job's.
void require_adoptable(const JobCore& parent, const JobCore& child);

/// Makes the job a child and starts it, unless there is a `refusal`, its start rules give one or
/// the parent is cancelled: then it ends unstarted. Throws what its start rules throw.
void adopt(JobCore& parent, JobCore& child, const Cancelled* refusal = nullptr);

}  // namespace solo::detail
