// Awaiting the future of `ctx.run`.

#include "solo/job/run.hpp"

#include <memory>

namespace solo::detail {

void ChildWait::vet() {
  if (&fiber() != job_->parent) JobWait::vet();
}

bool ChildWait::start() noexcept {
  if (!has_just_finished_ || !loop().has_ready_work()) return JobWait::start();
  complete();
  return true;
}

bool ChildWait::proceed() noexcept {
  const bool is_checked = &fiber() != parent_.get() || parent_->is_ruled;
  if (is_checked && job_->outcome.is_done() && parent_->phase == Phase::body) {
    try {
      parent_->passes_checkpoint(fiber());
    } catch (...) {
      refusal_ = std::current_exception();
    }
  }
  return !must_stop();
}

void ChildWait::forgo() noexcept {
  if (!job_->is_finished()) return job_->unobserve();
  if (job_->outcome.is_failed()) fiber().cover(error_to_throw());
}

[[gnu::flatten]] bool ChildAwaiter::begin(JobCore* parent, Fiber& fiber) {
  if (!child_) throw_state_error("this future was moved from");
  if (SOLO_RARELY(child_->loop != fiber.loop)) child_->loop->require_own_thread();
  child_->is_promised = false;
  const bool has_just_finished = parent == &fiber && child_->finish_for(fiber);
  const bool needs_nothing = has_just_finished && child_->outcome.is_done() && !parent->is_ruled &&
                             !fiber.stopping && !SOLO_RARELY(fiber.loop->has_ready_work());
  return needs_nothing || begin_wait(*parent, fiber, has_just_finished);
}

[[gnu::noinline, gnu::flatten]] bool ChildAwaiter::begin_wait(JobCore& parent, Fiber& fiber,
                                                              bool has_just_finished) {
  std::construct_at(&wait_, ChildWait::Request{*child_, parent, has_just_finished}, fiber);
  has_wait_ = true;
  try {
    return wait_.await_ready();
  } catch (...) {
    drop_wait();
    throw;
  }
}

std::exception_ptr ChildAwaiter::end_wait() {
  std::exception_ptr error = wait_.await_resume();
  drop_wait();
  return error;
}

void ChildAwaiter::drop_wait() noexcept {
  has_wait_ = false;
  std::destroy_at(&wait_);
}

}  // namespace solo::detail
