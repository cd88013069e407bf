#pragma once

#include <utility>

#include "job/parts.hpp"
#include "job/support.hpp"

// The steps that every job takes. They are inlined into the few functions that start or resume
// one. Whatever a mark asks for is a call into lifecycle.cpp.

namespace solo::detail {

// The function that this is inlined into must not be inlined into a body, whose locals have to lie
// above the stack position of its child's activation.
SOLO_INLINE void JobCore::start() noexcept {
  if (((marks & (mark::parts | mark::watched)) | scope->marks) == 0) {
    enter_body();
  } else if (!start_with_marks()) {
    return;
  }
  if (is_stack_deep()) return loop->post(*this);

  // This spans a child's end too, since what hears of that may start another.
  const Running running(*this);
  run_body();
  if (phase_ == Phase::body) return;
  parent != nullptr ? end() : loop->post(*this);
}

inline void JobCore::enter_body() noexcept {
  enter(Phase::body);
  id = runtime_of(*loop).next_job_id();
}

SOLO_INLINE void JobCore::run_body() noexcept {
  state = State::running;
  try {
    call_body();
  } catch (...) {
    return fail_body(std::current_exception());
  }
  drive_frames();
  if (state != State::suspended) end_body();
}

SOLO_INLINE void JobCore::end_body() noexcept {
  // A body's frame stays only if it has failed.
  if (state == State::ended) return fail_body(unwind());
  leave_body();
  if (!children.empty() || (!is_done() && has(mark::branch))) note_end_of_body();
}

inline void JobCore::leave_body() noexcept {
  state = State::idle;
  stopping = shielded = false;
  enter(Phase::children);
}

SOLO_INLINE void JobCore::end() noexcept {
  if (((marks & ~mark::belongings) | scope->marks) != 0 || !children.empty()) return run_epilogue();
  enter(Phase::finished);
  if (JobCore* const former = parent) {
    wake_waiters();
    leave_parent(*former);
  } else {
    scope->remove_root(*this);
    wake_waiters();
  }
  retire();
}

SOLO_INLINE void JobCore::wake_waiters() noexcept {
  if (waiters.empty()) return;
  waiters.newest()->older() == nullptr ? waiters.pop()->job_finished() : tell_waiters(waiters);
}

SOLO_INLINE void JobCore::leave_parent(JobCore& former) noexcept {
  parent = nullptr;
  unstack();
  if (former.phase_ == Phase::children && former.children.empty()) loop->post(former);
}

SOLO_INLINE void JobCore::retire() noexcept {
  if (has(mark::captures | mark::kept_states | mark::watched | mark::parts)) drop_belongings();
  // A child needs no pin, since its root outlasts it.
  if (level == 0) scope->unpin();
  release();
}

}  // namespace solo::detail
