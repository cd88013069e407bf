#include "solo/thread/detail/call_limit.hpp"

#include <algorithm>
#include <limits>

#include "loop/blocking.hpp"
#include "solo/loop/errors.hpp"

namespace solo::detail {

bool CallLimit::grant() noexcept {
  constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  const std::uint64_t left = left_.load();
  const std::uint64_t granted = is_lifted_ ? most : left + std::min(limit_, most - left);
  granted_.store(granted, std::memory_order_relaxed);
  return entered_.load(std::memory_order_relaxed) < granted;
}

bool CallLimit::take_slowly() noexcept {
  const std::lock_guard lock(mutex_);
  return grant() && take_granted();
}

void CallLimit::enter(const LoopCore& loop) {
  struct Blocked : Pinned {
    explicit Blocked(std::atomic<std::size_t>& all) noexcept : count(all) { ++count; }
    ~Blocked() { --count; }
    std::atomic<std::size_t>& count;
  };
  while (!take_granted()) {
    const Blocked blocked(blocked_);
    std::unique_lock lock(mutex_);
    block_on(loop, room_, lock, TimePoint::max(), [this] { return grant(); });
  }
}

void CallLimit::wake_blocked() noexcept {
  const std::lock_guard lock(mutex_);
  room_.notify_all();
}

void CallLimit::set_limit(std::size_t limit) {
  if (limit == 0) throw ArgumentError("the limit on remote calls must be at least 1");
  const std::lock_guard lock(mutex_);
  limit_ = limit;
  grant();
  room_.notify_all();
}

void CallLimit::lift() noexcept {
  const std::lock_guard lock(mutex_);
  is_lifted_ = true;
  grant();
  room_.notify_all();
}

}  // namespace solo::detail
