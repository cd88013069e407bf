#pragma once

#include "solo/controller/detail/state_cell.hpp"

// A temporary snapshot is gone before the references that were reached through it. So whoever
// dereferences one keeps that state, until the same place in the code reads again.

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define SOLO_IN_CALLER __forceinline
#define SOLO_RETURN_ADDRESS() _ReturnAddress()
#else
/// It is inlined in every build, as what it does depends on where it is called.
#define SOLO_IN_CALLER [[gnu::always_inline]]
#define SOLO_RETURN_ADDRESS() __builtin_return_address(0)
#endif

namespace solo::detail {

/// Has the running task, job or thread keep `state`. A place is the address of this call together
/// with `caller`, the return address of the function that makes it, which tells apart the uses of
/// an accessor.
[[gnu::noinline]] void keep_state(const StateCell& state, const void* caller);

/// Drops the states of that store which this thread keeps for code outside jobs.
void forget_states_of(const void* store) noexcept;

}  // namespace solo::detail
