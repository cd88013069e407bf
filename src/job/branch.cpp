#include "job/support.hpp"
#include "job/timed_fiber.hpp"
#include "solo/job/as_wait.hpp"

namespace solo::detail {

Branch::~Branch() {
  if (fiber_ == nullptr) return;
  // It is still under way only if the loop is being destroyed.
  if (fiber_->state == Fiber::State::suspended) fiber_->abort();
  fiber_->unstack();
  fiber_->release();
}

void Branch::begin(Task<> task, Waker& waker) {
  PolledWait& wait = PolledWait::of(waker);
  fiber_ = new TimedFiber(wait, std::move(task));
  // A cancellation that the first step causes must reach it.
  const Scoped<Wait*> waiting(wait.fiber().wait, &wait);
  const Scoped<TimedFiber*> starting(wait.starting_branch, fiber_);
  fiber_->start_as_branch(wait);
}

bool Branch::has_returned() const noexcept {
  return fiber_ != nullptr && fiber_->state == Fiber::State::ended;
}

StopResult Branch::stop() noexcept {
  if (fiber_ == nullptr) return StopResult::stopped;
  fiber_->stop_branch();
  if (has_returned()) return StopResult::too_late;
  return fiber_->state == Fiber::State::stopped ? StopResult::stopped : StopResult::pending;
}

void Branch::rethrow_if_failed() const {
  if (fiber_->top->error) std::rethrow_exception(fiber_->top->error);
}

const char* Branch::what() const noexcept {
  return fiber_ != nullptr && fiber_->wait != nullptr ? fiber_->wait->what() : "a task";
}

}  // namespace solo::detail
