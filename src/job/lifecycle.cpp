// A job's way from its start to its end. docs/architecture.md draws it.

#include <optional>
#include <utility>

#include "job/borrowers.hpp"
#include "job/busy.hpp"
#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

void announce_start(JobCore& job) noexcept {
  trace(
      *job.loop, [&job] { return "start " + job.name(); },
      [&job](Probe& probe) { probe.on_start(job); });
  if (auto* const cancellation = find<Cancellation>(job)) cancellation->begin_time_limit();
  if (const auto* const listeners = find<Listeners>(job)) listeners->tell_start();
  job.scope->on_start(job);
}

/// Makes the outcome final, but for a failure that a cancellation covers.
void fix_outcome(JobCore& job) noexcept {
  const Busy busy(job);
  if (auto* const cleanup = find<Cleanup>(job)) cleanup->close();
  if (job.is_cancelled()) {
    job.drop_value();
    const JobCore* const parent = job.parent;
    if (parent != nullptr && parent->phase() == Phase::body && !parent->is_cancelled()) {
      job.set_cancelled(as_outcome_of(job.cancellation(), job));
    }
  }
  if (auto* const cancellation = find<Cancellation>(job)) cancellation->lose_held();
}

}  // namespace

bool JobCore::may_enter(Phase entered) const noexcept {
  const bool is_at_rest = state == State::idle && wait == nullptr;
  const bool is_bare = is_at_rest && top == nullptr && children.empty() && !has(mark::held);
  if (has(mark::branch) != (group != nullptr) || has(mark::parts) != (parts != nullptr))
    return false;
  switch (entered) {
    case Phase::queued:
      return phase_ == Phase::created && is_bare && is_done();
    case Phase::starting:
      return phase_ <= Phase::queued && is_bare;
    case Phase::body:
      return phase_ == Phase::starting && is_bare && is_done() && is_stacked();
    case Phase::children:
      return phase_ == Phase::body && is_at_rest;
    case Phase::cleanup:
      return phase_ == Phase::children && is_bare;
    case Phase::finished:
      // Only a job with no marks has nothing to do in its cleanup.
      return is_bare && !is_linked() && !has(mark::stalled | mark::spreading) &&
             (phase_ == Phase::starting || phase_ == Phase::cleanup ||
              (phase_ == Phase::children && marks == 0));
    default:
      return false;
  }
}

// The body.

// Not inlined, so that a parent's locals lie above the stack position of its child's activation.
SOLO_NOINLINE void JobCore::start() noexcept {
  const bool is_plain = ((marks & (mark::parts | mark::label)) | scope->marks) == 0;
  if (!is_plain && loop->is_shut_down()) {
    set_cancelled(cancelled_for<ShutdownCancelReason>(where, Started::no));
    return finish_unstarted();
  }
  enter(Phase::body);
  id = runtime_of(*loop).next_job_id();
  if (!is_plain) announce_start(*this);
  if (is_stack_deep()) return loop->post(*this);

  // This spans a child's end too, since what hears of that may start another.
  const Running running(*this);
  run_body();
  if (phase_ == Phase::body) return;
  parent != nullptr ? end() : loop->post(*this);
}

SOLO_INLINE void JobCore::run_body() noexcept {
  state = State::running;
  try {
    call_body();
  } catch (...) {
    const std::exception_ptr error = std::current_exception();
    return leave_body(&error);
  }
  if (top != nullptr) drive_frames();
  if (state != State::suspended) end_body();
}

void JobCore::run() noexcept {
  if (has(mark::busy | mark::spreading | mark::borrows_from_helper)) {
    if (has(mark::busy | mark::spreading)) return add_mark(mark::stalled);
    stop_if_lender_is_gone(*this);
  }
  if (state == State::suspended) {
    // The turn that makes up for a missed one may find it waiting again.
    if (!wait->is_complete()) return;
    resume();
    if (state == State::suspended) return;
  }
  if (phase_ == Phase::starting) {
    auto* const chain = find<Chain>(*this);
    return chain != nullptr && chain->source() != nullptr ? chain->follow_source() : start();
  }
  if (phase_ == Phase::body) {
    // It is idle if the stack was too deep for it to begin within its start.
    if (state == State::idle && !loop->is_shut_down()) {
      const Running running(*this);
      run_body();
      if (phase_ == Phase::body) return;
    } else {
      end_body();
    }
  }
  end();
}

SOLO_INLINE void JobCore::end_body() noexcept {
  if (state == State::returned) {
    try {
      if (!top->error) take_result(*top);
    } catch (...) {
      top->error = std::current_exception();
    }
    if (top->error) {
      const std::exception_ptr error = unwind();
      return leave_body(&error);
    }
    std::exchange(top, nullptr)->handle.destroy();
  }
  leave_body(nullptr);
}

/// The frames of a body that has stopped are still there.
SOLO_INLINE void JobCore::leave_body(const std::exception_ptr* error) noexcept {
  state = State::idle;
  stopping = shielded = false;
  enter(Phase::children);
  if (error == nullptr && children.empty() && is_done()) return;

  const Busy busy(*this);
  if (top == nullptr) stop_borrowing_children(*this, error == nullptr);
  if (error != nullptr) need<ErrorRoute>(*this).fail(*error);
  if (group != nullptr && !is_done()) group->body_failed(*this);
}

// The end.

void JobCore::end() noexcept {
  if ((marks | scope->marks) != 0 || !children.empty()) return run_epilogue();
  enter(Phase::finished);
  if (parent == nullptr) scope->on_finish(*this);
  wake_waiters();
  leave_parent();
  let_go();
}

/// The end of every job that has a mark or a child. A step that has to wait returns false. What it
/// waits for then gives the job a turn, which comes through here again and passes the steps before.
SOLO_NOINLINE void JobCore::run_epilogue() noexcept {
  const auto pass_first_barrier = [this] {
    if (group != nullptr && !group->pass_first_barrier(*this)) return false;
    enter(Phase::cleanup);
    return true;
  };
  const auto clean_up = [this] {
    // The value's destructor is user code, and may add a first cleanup.
    if (is_cancelled() && find<Cleanup>(*this) == nullptr) drop_value();
    auto* const cleanup = find<Cleanup>(*this);
    return cleanup == nullptr || cleanup->run();
  };
  const auto pass_second_barrier = [this] {
    return group == nullptr || group->pass_second_barrier(*this);
  };

  if (has(mark::held)) return;
  {
    const Busy busy(*this);
    const bool may_clean_up =
        phase_ == Phase::cleanup || (outlast_children() && pass_first_barrier());
    if (!may_clean_up || !clean_up() || !pass_second_barrier()) {
      if (has_failed()) need<ErrorRoute>(*this).note_delay();
      return;
    }
  }
  finish();
}

bool JobCore::outlast_children() noexcept {
  if (!children.empty()) return false;
  if (auto* const cancellation = find<Cancellation>(*this)) cancellation->end_time_limit();
  Frame* const stopped = std::exchange(top, nullptr);
  auto* const loans = find<Loans>(*this);
  if (loans == nullptr || !loans->keep_if_lent(stopped)) destroy_frames(stopped);
  return true;
}

void JobCore::finish_unstarted() noexcept {
  assert(phase_ == Phase::starting);
  finish();
}

/// The rest of the epilogue.
void JobCore::finish() noexcept {
  publish();
  auto* const loans = find<Loans>(*this);
  const bool is_on_loan = loans != nullptr && loans->outlast_job();
  leave_parent();
  if (!is_on_loan) retire();
}

/// One synchronous step, in the order of OUT-6.
void JobCore::publish() noexcept {
  if (has(mark::parts | mark::cancelled)) fix_outcome(*this);
  std::optional<Failed> covered;
  if (is_cancelled() && has_failed()) {
    covered = std::move(outcome().failed_);
    remove_mark(mark::failed);
  }
  remove_mark(mark::stalled);
  unlink_if_linked();
  enter(Phase::finished);

  owes_end_news = true;
  if (scope->marks != 0 && kind_of(*this) != Kind::latch) {
    trace(
        *loop, [this] { return "finish " + name() + ": " + outcome_text(); },
        [this](Probe& probe) { probe.on_finish(*this); });
  }
  if (parent == nullptr || has(mark::label) || scope->marks != 0) scope->on_finish(*this);
  if (parts != nullptr) tell_end(*this);
  owes_cancel_news = owes_end_news = false;
  if (covered) need<ErrorRoute>(*this).answer_failure(*covered);

  wake_waiters();
  if (has_failed()) need<ErrorRoute>(*this).schedule_check();
  if (group != nullptr) group->branch_finished(*this);
}

SOLO_INLINE void JobCore::wake_waiters() noexcept {
  if (!waiters.empty()) tell_waiters(waiters);
}

SOLO_INLINE void JobCore::leave_parent() noexcept {
  JobCore* const former = std::exchange(parent, nullptr);
  if (former == nullptr) return;
  unstack();
  if (former->phase_ == Phase::children && former->children.empty()) loop->post(*former);
}

void JobCore::retire() noexcept {
  if (parts != nullptr) {
    if (auto* const cancellation = find<Cancellation>(*this)) cancellation->retire();
    if (auto* const cleanup = find<Cleanup>(*this)) cleanup->retire();
    parts->kept_states = nullptr;
  }
  if (has(mark::captures)) {
    remove_mark(mark::captures);
    drop_body();
  }
  if (label) label->drop_callbacks();
  if (parts != nullptr) {
    auto* const errors = find<ErrorRoute>(*this);
    if (errors != nullptr) errors->retire();
    auto* const listeners = find<Listeners>(*this);
    if (listeners != nullptr && (errors == nullptr || !errors->is_check_due())) listeners->retire();
    if (auto* const chain = find<Chain>(*this)) chain->retire();
  }
  let_go();
}

/// A child needs no pin, since its root outlasts it.
SOLO_INLINE void JobCore::let_go() noexcept {
  if (level == 0) scope->unpin();
  release();
}

void JobCore::destroy() noexcept {
  if (is_finished()) {
    delete this;
    return;
  }
  assert(phase_ == Phase::created);
  if (const auto* const chain = find<Chain>(*this); chain != nullptr && chain->has_followers()) {
    // Nobody can start it any more, so those that follow it would wait for ever.
    const Ref<JobCore> self(this);
    cancel(cancelled_for<ManualCancelReason>(where, Started::no), Force::yes);
    return;
  }
  // An unstarted body may hold the last handle of another, and so on without limit.
  static constinit thread_local JobCore* doomed = nullptr;
  static constinit thread_local bool destroying = false;
  parent = std::exchange(doomed, this);
  if (std::exchange(destroying, true)) return;
  while (doomed != nullptr) delete std::exchange(doomed, doomed->parent);
  destroying = false;
}

void JobCore::drop_parts() noexcept { delete parts; }

void JobCore::set_cancelled(Cancelled cancellation) noexcept {
  if (!is_cancelled()) owes_cancel_news = true;
  outcome().cancelled_ = std::move(cancellation);
  add_mark(mark::cancelled);
}

void JobCore::set_failed(Failed failure) noexcept {
  outcome().failed_ = std::move(failure);
  add_mark(mark::failed);
}

void add_waiter(JobCore& job, Waiter& waiter) noexcept {
  if (job.group != nullptr) job.group->is_awaited_from_outside = true;
  job.waiters.push(waiter);
}

void tell_waiters(Stack<Waiter>& waiters) noexcept {
  if (waiters.newest()->older() == nullptr) return waiters.pop()->job_finished();
  Stack<Waiter> oldest_first;
  waiters.pour_into(oldest_first);
  while (Waiter* waiter = oldest_first.pop()) waiter->job_finished();
}

}  // namespace solo::detail
