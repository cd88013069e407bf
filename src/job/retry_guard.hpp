#pragma once

#include <cstdint>

#include "solo/loop/detail/ref.hpp"
#include "solo/loop/errors.hpp"

namespace solo::detail {

/// Stands round a call that tells of a job's cancellation within the call that made or enqueued a
/// job. A callback that answers each of those with another job would otherwise overflow the stack.
class RetryGuard : Pinned {
 public:
  /// Once it has thrown, it does so until the nest has unwound, so a callback that retries twice
  /// cannot multiply the work.
  RetryGuard() {
    if (depth_ == max_depth || has_tripped_) {
      has_tripped_ = true;
      throw_state_error(
          "a callback enqueues a job whenever one is cancelled, which cancels a job again and "
          "again: look at the reason, and do not retry on replaced, duplicate, closed or full");
    }
    ++depth_;
  }
  ~RetryGuard() {
    if (--depth_ == 0) has_tripped_ = false;
  }

 private:
  static constexpr std::uint32_t max_depth = 64;
  static inline constinit thread_local std::uint32_t depth_ = 0;
  static inline constinit thread_local bool has_tripped_ = false;
};

}  // namespace solo::detail
