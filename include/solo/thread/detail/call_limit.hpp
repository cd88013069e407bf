#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "solo/export.hpp"
#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

/// Bounds the calls that are on their way to a loop. All of it is for any thread. Callers and the
/// loop each write a count of their own, and callers read the loop's only when theirs runs out.
class SOLO_API CallLimit {
 public:
  bool try_enter() noexcept { return take_granted() || take_slowly(); }
  /// Blocks until there is room.
  void enter(const LoopCore& loop);
  void leave() noexcept {
    left_.fetch_add(1);
    if (blocked_.load() != 0) wake_blocked();
  }

  void set_limit(std::size_t limit);
  /// The loop is going, so no call will be on its way for long.
  void lift() noexcept;

 private:
  static constexpr std::uint64_t default_limit = std::uint64_t{1} << 20U;

  bool take_granted() noexcept {
    std::uint64_t entered = entered_.load(std::memory_order_relaxed);
    while (entered < granted_.load(std::memory_order_relaxed)) {
      if (entered_.compare_exchange_weak(entered, entered + 1, std::memory_order_relaxed))
        return true;
    }
    return false;
  }
  bool take_slowly() noexcept;
  /// Under the mutex. Returns whether there is room.
  bool grant() noexcept;
  void wake_blocked() noexcept;

  std::atomic<std::uint64_t> entered_ = 0;
  /// How far `entered_` may rise before anybody must look at `left_` again.
  std::atomic<std::uint64_t> granted_ = default_limit;

  // These keep the two counts a cache line apart.
  std::mutex mutex_;
  std::condition_variable room_;
  std::uint64_t limit_ = default_limit;
  bool is_lifted_ = false;

  std::atomic<std::uint64_t> left_ = 0;
  std::atomic<std::size_t> blocked_ = 0;
};

}  // namespace solo::detail
