#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "solo/loop/errors.hpp"
#include "solo/loop/time.hpp"

namespace solo::detail {

/// While a thread does offloaded work: stopped if that work's loop is being destroyed.
inline thread_local std::stop_token offloading_loop_ends;

/// How solo blocks a caller. Returns `is_over()`.
template <class F>
bool block_until(std::condition_variable_any& condition, std::unique_lock<std::mutex>& lock,
                 TimePoint deadline, F is_over) {
  const bool result = deadline == TimePoint::max()
                          ? condition.wait(lock, offloading_loop_ends, is_over)
                          : condition.wait_until(lock, offloading_loop_ends, deadline, is_over);
  if (result || !offloading_loop_ends.stop_requested()) return result;
  throw StateError("offloaded work cannot block on solo while its loop is being destroyed");
}

}  // namespace solo::detail
