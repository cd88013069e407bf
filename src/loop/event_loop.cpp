#include "solo/loop/event_loop.hpp"

#include <condition_variable>
#include <mutex>

#include "loop/blocking.hpp"

namespace solo {

struct EventLoop::Alarm {
  std::mutex mutex;
  std::condition_variable condition;
  bool rung = false;
};

EventLoop::EventLoop() : alarm_(std::make_unique<Alarm>()) {}

EventLoop::~EventLoop() { shut_down(); }

void EventLoop::require_runnable() const {
  detail::core_of(*this).require_own_thread();
  if (detail::this_thread().loop == &detail::core_of(*this)) {
    throw StateError("a loop cannot be run from its own work: use co_await in place of run()");
  }
}

bool EventLoop::run_until(const Callback<bool()>& is_over) {
  require_runnable();
  bool over = false;
  for (;;) {
    const Backlog backlog = run_batch();
    over = is_over && is_over();
    if (over || (!backlog.ready && !wait_for_work(backlog))) break;
  }
  after_running();
  return over;
}

bool EventLoop::poll() {
  require_runnable();
  const bool ready = run_batch().ready;
  after_running();
  return ready;
}

void EventLoop::wake() noexcept {
  const std::lock_guard lock(alarm_->mutex);
  alarm_->rung = true;
  alarm_->condition.notify_one();
}

bool EventLoop::wait_for_work(const Backlog& backlog) {
  if (!backlog.deadline && !backlog.expecting) return false;
  std::unique_lock lock(alarm_->mutex);
  detail::block_until(alarm_->condition, lock, backlog.deadline.value_or(TimePoint::max()),
                      [this] { return alarm_->rung; });
  alarm_->rung = false;
  return true;
}

}  // namespace solo
