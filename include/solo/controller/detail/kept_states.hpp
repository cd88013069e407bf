#pragma once

#include "solo/controller/detail/state_cell.hpp"
#include "solo/export.hpp"
#include "solo/loop/detail/platform.hpp"

// A temporary snapshot is gone before the references that were reached through it. So whoever
// dereferences one keeps that state, until the same place in the code reads again.

namespace solo::detail {

/// Has the running task, job or thread keep `state`. A place is the address of this call together
/// with `caller`, the return address of the function that makes it, which tells apart the uses of
/// an accessor. So whatever makes this call is inlined in every build.
SOLO_NOINLINE SOLO_API void keep_state(const StateCell& state, const void* caller);

/// Drops the states of that store which this thread keeps for code outside jobs.
SOLO_API void forget_states_of(const void* store) noexcept;

}  // namespace solo::detail
