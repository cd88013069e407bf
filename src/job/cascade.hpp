#pragma once

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// The body has let `thrown` out, which nothing can refuse or hold.
void cancel_from_body(JobCore& job, const Cancelled& thrown) noexcept;

/// Cancels all that is under way in the scope, whatever it allows, and cuts each wait.
void abort_all(Scope& scope) noexcept;

/// Ends, within the call, the cancelled jobs of the scope that need only turns of the loop for it.
void hurry_all(Scope& scope) noexcept;

}  // namespace solo::detail
