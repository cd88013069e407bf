#pragma once

#include <cstddef>

#include "solo/loop/callback.hpp"

namespace solo::detail {

/// The most workers that the default pool has, blocked ones included. On a 32-bit system, the
/// stacks of 512 would take all of the address space.
inline constexpr std::size_t most_pool_workers = sizeof(void*) >= 8 ? 512 : 128;

/// Calls `work` on one of the process's threads for blocking work. Throws if there is none and none
/// can be started. If all `most_pool_workers` stay blocked for seconds on end, it drops the work,
/// which may be what they are waiting for.
void run_on_default_pool(Callback<void()> work);

/// If the calling thread is one of the pool's, another may work in its place between these two.
void begin_blocking_in_default_pool();
void end_blocking_in_default_pool() noexcept;

}  // namespace solo::detail
