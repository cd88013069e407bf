#pragma once

#include <cstdint>

namespace solo::detail {

/// A bit for each thing that a job may have or be beyond the least. A job with none but its
/// `belongings` starts and ends on the plain path, with one test each.
using Marks = std::uint16_t;

namespace mark {

// What it owns, which makes no difference until it has finished.

/// A `JobLabel`.
inline constexpr Marks label = 1U << 0U;
/// A body whose destructor is still to run.
inline constexpr Marks captures = 1U << 1U;
/// States that it has read.
inline constexpr Marks kept_states = 1U << 2U;
inline constexpr Marks belongings = label | captures | kept_states;

// What it was made with.

/// It has one of the `OptionalParts`.
inline constexpr Marks parts = 1U << 3U;
/// Its scope has callables to ask about it.
inline constexpr Marks rules = 1U << 4U;
/// Its scope must hear of its start and its end, and its label has callbacks. On a scope it goes
/// for all jobs: that has hooks, or its loop has an observer, a trace or a probe, or is shut down.
inline constexpr Marks watched = 1U << 13U;
/// It must look at each child that it takes: it has something to pass on, or unattended work.
inline constexpr Marks wary_parent = 1U << 14U;

// Where it is heading.

inline constexpr Marks cancelled = 1U << 5U;
inline constexpr Marks failed = 1U << 6U;
/// It is in a `Group`.
inline constexpr Marks branch = 1U << 7U;
/// It waits at one of that group's barriers.
inline constexpr Marks held = 1U << 8U;
/// It refers to the locals of a task that its parent's body has called.
inline constexpr Marks borrows_from_helper = 1U << 9U;

// User code may spin a nested event loop, in which a job must not take a step under a call that is
// still looking at it.

/// There is such a call.
inline constexpr Marks busy = 1U << 10U;
/// Its cancellation is being spread, which is such a call too.
inline constexpr Marks spreading = 1U << 11U;
/// It had a turn meanwhile, and needs another.
inline constexpr Marks stalled = 1U << 12U;

/// It has opened a nursery, inside which its context stands for the block.
inline constexpr Marks nursery_owner = 1U << 15U;

}  // namespace mark
}  // namespace solo::detail
