#include "loop/blocking.hpp"

#include <memory>
#include <utility>

#include "solo/loop/errors.hpp"

namespace solo::detail {
namespace {

struct WaitsOnHome {
  std::mutex mutex;
  List<WaitOnHome> waits;
};

/// Never destroyed, since threads may outlast the statics.
WaitsOnHome& waits_on_home() {
  static auto* const instance = new WaitsOnHome;
  return *instance;
}

/// It only wakes a loop.
struct Nudge final : Message, Pooled {
  void deliver() noexcept override { delete this; }
  void discard() noexcept override { delete this; }
};

}  // namespace

WaitOnHome::WaitOnHome(LoopCore& home, std::mutex& mutex, Callback<bool()> is_over)
    : home_(home), mutex_(mutex), is_over_(std::move(is_over)) {
  auto nudge = std::make_unique<Nudge>();
  {
    const std::lock_guard lock(waits_on_home().mutex);
    waits_on_home().waits.push_back(*this);
  }
  home.send(*nudge.release());
}

WaitOnHome::~WaitOnHome() {
  const std::lock_guard lock(waits_on_home().mutex);
  unlink();
}

bool WaitOnHome::is_stuck_on(const LoopCore& loop) const {
  if (&loop != &home_) return false;
  const std::lock_guard lock(mutex_);
  return !is_over_();
}

std::size_t count_errands_stuck_on(const LoopCore& loop) {
  if (loop.expected_threads() == 0) return 0;
  const std::lock_guard lock(waits_on_home().mutex);
  const List<WaitOnHome>& waits = waits_on_home().waits;
  std::size_t count = 0;
  for (const WaitOnHome* wait = waits.front(); wait != nullptr; wait = waits.after(*wait)) {
    if (wait->is_stuck_on(loop)) ++count;
  }
  return count;
}

void throw_blocks_own_loop() {
  throw Deadlock(
      "deadlock: the loop's own thread would block on work that only it can do. "
      "Use co_await there, or block on another thread.");
}

}  // namespace solo::detail
