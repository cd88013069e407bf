#include "solo/testing/test_loop.hpp"

#include <algorithm>
#include <utility>

#include "loop/blocking.hpp"

namespace solo::testing {

TestLoop::TestLoop() {
  set_batch_time(Duration::max());
  on_uncaught([this](const Failed& failure) { uncaught_.push_back(failure); });
}

TestLoop::~TestLoop() {
  shut_down();
  // Nothing can throw these any more, and the core now prints what it is given.
  for (const Failed& failure : uncaught_) detail::core_of(*this).report_uncaught(failure);
}

void TestLoop::advance_by(Duration span) {
  require_runnable();
  if (span < Duration::zero()) throw ArgumentError("advance cannot turn the clock back");
  horizon_ = time_after(now_, span);
  run();
}

bool TestLoop::wait_for_work(const Backlog& backlog) {
  if (backlog.deadline && *backlog.deadline <= now_) return true;
  const detail::LoopCore& loop = detail::core_of(*this);
  if (loop.expected_threads() > detail::count_errands_stuck_on(loop)) {
    return EventLoop::wait_for_work({.ready = false, .deadline = {}, .expecting = true});
  }
  // Work may have sent a message just before it blocked.
  if (loop.backlog().ready) return true;
  if (!backlog.deadline || *backlog.deadline > horizon_.value_or(TimePoint::max())) return false;
  now_ = *backlog.deadline;
  return true;
}

void TestLoop::after_running() {
  now_ = std::exchange(horizon_, std::nullopt).value_or(now_);
  if (uncaught_.empty()) return;
  const Failed first = std::move(uncaught_.front());
  uncaught_.pop_front();
  first.rethrow();
}

}  // namespace solo::testing
