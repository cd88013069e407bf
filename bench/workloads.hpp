// The workloads on which solo is compared with its peers, and its targets. Every job is a coroutine
// that is never inlined, can be cancelled, and returns 1.
#pragma once

#include "harness/bench.hpp"

namespace bench {

/// A round enqueues all its jobs and keeps their handles, runs them one at a time, and reads the
/// results. A peer has no such queue, so it gets a minimal one made of its own parts.
inline const Row w1{
    .name = "W1", .description = "enqueue and run a job", .target = 8, .budget = 500};
inline const Row w1m{.name = "W1M",
                     .description = "the same, a million queued",
                     .size = 1'000'000,
                     .rounds = 1,
                     .target = 7.5};
inline const Row w2{.name = "W2", .description = "the same, each suspends once", .target = 7.5};

inline const Row w3{
    .name = "W3", .description = "run a child and await it", .target = 11, .budget = 360};
inline const Row w3s{.name = "W3S", .description = "the same, it suspends once", .budget = 560};
inline const Row w3n{.name = "W3N", .description = "await a nested task", .target = 1.7};

/// A round starts all its children, each of which suspends once, and joins them.
inline const Row w4{
    .name = "W4", .description = "fan out to a child of 1,000", .target = 13, .budget = 460};

/// A job waits for an hour. It is cancelled, and the next starts once it has ended.
inline const Row w5{
    .name = "W5", .description = "restart a job parked on a timer", .rounds = 5, .target = 20};

/// The time runs from the request to the end of the last child.
inline const Row w6{
    .name = "W6", .description = "cancel a parked child of 1,000", .rounds = 5, .target = 9};

inline const Row w7{
    .name = "W7", .description = "tell one listener a new state", .target = 2, .yardstick = "Qt"};

/// A round starts a thread that submits all its jobs while the loop runs them.
inline const Row w8{.name = "W8",
                    .description = "submit from another thread",
                    .size = 1'000'000,
                    .rounds = 1,
                    .target = 6.5};

inline const Row w9{
    .name = "W9", .description = "a child throws, its parent catches", .rounds = 2, .target = 2};

/// What W1 holds before anything runs, apart from the array of handles.
inline const Footprint queued_job{.name = "queued job", .limit = 200};
inline const Footprint idle_controller{.name = "idle controller", .limit = 512};

/// Held by the body of a parked job, which counts however it ends.
class Parked {
 public:
  Parked() { ++count; }
  Parked(const Parked&) = delete;
  Parked& operator=(const Parked&) = delete;
  ~Parked() {
    --count;
    ++tally.bodies;
  }

  static inline int count = 0;
};

/// Called by the body of a W2 job on either side of its suspension.
class Turn {
 public:
  static void begin() { require(free_places-- > 0, "each queue runs its jobs one at a time"); }
  static void end() { ++free_places; }

  /// One for each queue.
  static inline int free_places = 1;
};

}  // namespace bench
