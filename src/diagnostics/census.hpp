#pragma once

#include <vector>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

class LaneCore;

/// Null for the jobs without a controller.
LaneCore* lane_in(Scope& scope) noexcept;

/// The scopes of a loop, each controller's lanes together and in order.
std::vector<Ref<Scope>> scopes_of(const LoopCore& loop);

/// The jobs of a scope that are under way: each root, oldest first, followed by its descendants.
std::vector<Ref<JobCore>> running_in(const Scope& scope);

/// The fibers that work beside the loop's jobs.
std::vector<Fiber*> side_fibers_of(const LoopCore& loop);

}  // namespace solo::detail
