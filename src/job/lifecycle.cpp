// What a job goes through once it is off the plain path. docs/architecture.md draws the whole.

#include <optional>
#include <utility>

#include "job/borrowers.hpp"
#include "job/busy.hpp"
#include "job/parts.hpp"
#include "job/plain_path.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

/// Whether the job is cancelled, and its parent's body may let that out as its own (CAN-12).
bool may_escape_parent(const JobCore& job) noexcept {
  return job.is_cancelled() && job.parent != nullptr && job.parent->phase() == Phase::body &&
         !job.parent->is_cancelled();
}

/// Makes the outcome final, but for a failure that a cancellation covers.
SOLO_NOINLINE void fix_outcome(JobCore& job) noexcept {
  const Busy busy(job);
  if (auto* const cleanup = find<Cleanup>(job)) cleanup->close();
  if (may_escape_parent(job)) job.set_cancelled(as_outcome_of(job.cancellation(), job));
  if (auto* const cancellation = find<Cancellation>(job)) cancellation->lose_held();
}

}  // namespace

bool JobCore::may_enter(Phase entered) const noexcept {
  const bool is_at_rest = state == State::idle && wait == nullptr;
  const bool is_bare = is_at_rest && top == nullptr && children.empty() && !has(mark::held);
  if (has(mark::branch) != (group != nullptr)) return false;
  if (has(mark::parts) != (parts != nullptr)) return false;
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
      // Only a job on the plain path has nothing to do in its cleanup.
      return is_bare && !is_linked() && !has(mark::stalled | mark::spreading) &&
             (phase_ == Phase::starting || phase_ == Phase::cleanup ||
              (phase_ == Phase::children && (marks & ~mark::belongings) == 0));
    default:
      return false;
  }
}

// The body.

SOLO_NOINLINE bool JobCore::start_with_marks() noexcept {
  if (loop->is_shut_down()) {
    set_cancelled(cancelled_for<ShutdownCancelReason>(where, Started::no));
    finish_unstarted();
    return false;
  }
  // The timer of a deadline that has come may not have had its turn.
  if (auto* const limits = find<Cancellation>(*this); limits != nullptr && limits->is_overdue()) {
    limits->expire();
    return false;
  }
  enter_body();
  if (scope->marks != 0) {
    trace(
        *loop, [this] { return "start " + name(); },
        [this](Probe& probe) { probe.on_start(*this); });
  }
  if (auto* const cancellation = find<Cancellation>(*this)) cancellation->begin_time_limit();
  if (const auto* const listeners = find<Listeners>(*this)) listeners->tell_start();
  scope->on_start(*this);
  return true;
}

// Each arm is a function of its own, so that this one needs no frame.
void JobCore::run() noexcept {
  has(mark::busy | mark::spreading | mark::borrows_from_helper) ? run_with_marks() : take_turn();
}

void JobCore::take_turn() noexcept {
  if (state == State::suspended) return run_after_wait();
  phase_ <= Phase::body ? run_unsuspended() : run_after_body();
}

SOLO_NOINLINE void JobCore::run_with_marks() noexcept {
  if (has(mark::busy | mark::spreading)) return add_mark(mark::stalled);
  stop_if_lender_is_gone(*this);
  take_turn();
}

SOLO_NOINLINE void JobCore::run_after_wait() noexcept {
  // The turn that makes up for a missed one may find it waiting again.
  if (!wait->is_complete()) return;
  resume();
  if (state == State::suspended) return;
  if (phase_ == Phase::body) end_body();
  end();
}

SOLO_NOINLINE void JobCore::run_after_body() noexcept { end(); }

SOLO_NOINLINE void JobCore::run_unsuspended() noexcept {
  if (phase_ == Phase::starting) {
    auto* const chain = find<Chain>(*this);
    return chain != nullptr && chain->source() != nullptr ? chain->follow_source() : start();
  }
  // Either the stack was too deep for the body to begin within its start, or the loop's destruction
  // has cut its wait.
  if (loop->is_shut_down()) {
    end_body();
  } else {
    const Running running(*this);
    run_body();
  }
  if (phase_ != Phase::body) end();
}

SOLO_NOINLINE void JobCore::fail_body(std::exception_ptr error) noexcept {
  leave_body();
  const Busy busy(*this);
  stop_borrowing_children(*this, false);
  // A local's destructor may have thrown after the return.
  drop_value();
  need<ErrorRoute>(*this).fail(error);
  if (group != nullptr) group->body_failed(*this);
}

SOLO_NOINLINE void JobCore::note_end_of_body() noexcept {
  const Busy busy(*this);
  // A body that has stopped keeps its frames until its children have finished.
  if (top == nullptr) stop_borrowing_children(*this, true);
  if (group != nullptr && !is_done()) group->body_failed(*this);
}

// The epilogue.

/// The end of every job that is off the plain path. A step that has to wait returns false. What it
/// waits for then gives the job a turn, which comes through here again and passes the steps before.
SOLO_NOINLINE void JobCore::run_epilogue() noexcept {
  if (has(mark::held)) return;
  {
    const Busy busy(*this);
    const bool is_wound_up =
        outlast_children() && pass_first_barrier() && clean_up() && pass_second_barrier();
    if (!is_wound_up) {
      if (has_failed()) need<ErrorRoute>(*this).note_delay();
      return;
    }
  }
  finish();
}

bool JobCore::outlast_children() noexcept {
  if (!children.empty()) return false;
  if (phase_ != Phase::children) return true;
  if (has(mark::parts)) {
    const auto* const nursery = find<NurseryCore>(*this);
    if (nursery != nullptr && nursery->has_line()) return false;
    if (auto* const cancellation = find<Cancellation>(*this)) cancellation->end_time_limit();
    if (auto* const loans = find<Loans>(*this)) {
      loans->let_stranded_go();
      loans->keep_if_lent(top);
    }
  }
  if (top != nullptr) destroy_frames(std::exchange(top, nullptr));
  return true;
}

bool JobCore::pass_first_barrier() noexcept {
  if (phase_ != Phase::children) return true;
  if (has(mark::branch) && !group->pass_first_barrier(*this)) return false;
  enter(Phase::cleanup);
  return true;
}

SOLO_INLINE bool JobCore::clean_up() noexcept {
  // The value's destructor is user code, and may add a first cleanup.
  if (is_cancelled() && find<Cleanup>(*this) == nullptr) drop_value();
  auto* const cleanup = find<Cleanup>(*this);
  return cleanup == nullptr || cleanup->run();
}

SOLO_INLINE bool JobCore::pass_second_barrier() noexcept {
  return !has(mark::branch) || group->pass_second_barrier(*this);
}

SOLO_INLINE void JobCore::finish() noexcept {
  publish();
  auto* const loans = find<Loans>(*this);
  const bool is_on_loan = loans != nullptr && loans->outlast_job();
  if (parent != nullptr) leave_parent(*parent);
  if (!is_on_loan) retire();
}

void JobCore::finish_unstarted() noexcept {
  assert(phase_ == Phase::starting);
  finish();
}

/// One synchronous step, in the order of OUT-6.
SOLO_INLINE void JobCore::publish() noexcept {
  if (has(mark::parts) || may_escape_parent(*this)) fix_outcome(*this);
  remove_mark(mark::stalled);
  unlink_if_linked();
  enter(Phase::finished);

  if (has(mark::parts) || is_watched()) {
    announce_end();
  } else if (is_listed_root()) {
    scope->remove_root(*this);
  }
  owes_cancel_news = false;

  wake_waiters();
  if (has_failed()) need<ErrorRoute>(*this).schedule_check();
  if (has(mark::branch)) group->branch_finished(*this);
}

SOLO_NOINLINE void JobCore::announce_end() noexcept {
  std::optional<Failed> covered;
  if (is_cancelled() && has_failed()) {
    covered = std::move(outcome().failed_);
    remove_mark(mark::failed);
  }
  owes_end_news = true;
  if (scope->marks != 0 && kind_of(*this) != Kind::latch) {
    trace(
        *loop, [this] { return "finish " + name() + ": " + outcome_text(); },
        [this](Probe& probe) { probe.on_finish(*this); });
  }
  scope->on_finish(*this);
  if (find<Listeners>(*this) != nullptr || (parts != nullptr && owes_cancel_news)) tell_end(*this);
  owes_cancel_news = owes_end_news = false;
  if (covered) need<ErrorRoute>(*this).answer_failure(*covered);
}

/// What the body's captures may refer to goes after them, and what refers to them before.
SOLO_NOINLINE void JobCore::drop_belongings() noexcept {
  if (parts != nullptr) {
    if (auto* const cancellation = find<Cancellation>(*this)) cancellation->retire();
    if (auto* const cleanup = find<Cleanup>(*this)) cleanup->retire();
  }
  if (has(mark::kept_states)) drop_kept_states();
  if (has(mark::captures)) {
    remove_mark(mark::captures);
    drop_body();
  }
  if (has(mark::watched)) label->drop_callbacks();
  if (parts == nullptr) return;
  auto* const errors = find<ErrorRoute>(*this);
  if (errors != nullptr) errors->retire();
  auto* const listeners = find<Listeners>(*this);
  if (listeners != nullptr && (errors == nullptr || !errors->is_check_due())) listeners->retire();
  if (auto* const chain = find<Chain>(*this)) chain->retire();
  if (auto* const nursery = find<NurseryCore>(*this)) nursery->retire();
  parts->locals = nullptr;
}

SOLO_NOINLINE void JobCore::destroy_unstarted() noexcept {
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

void JobCore::drop_kept_states() noexcept {
  remove_mark(mark::kept_states);
  std::exchange(kept_states, nullptr)->let_go();
}

void JobCore::drop_remains() noexcept {
  if (has(mark::kept_states)) drop_kept_states();
  delete parts;
  delete label;
}

void JobCore::set_failed(Failed failure) noexcept {
  outcome().failed_ = std::move(failure);
  add_mark(mark::failed);
}

void add_waiter(JobCore& job, Waiter& waiter) noexcept {
  if (job.group != nullptr) job.group->is_awaited_from_outside = true;
  job.waiters.push(waiter);
}

SOLO_NOINLINE void tell_waiters(Stack<Waiter>& waiters) noexcept {
  Stack<Waiter> oldest_first;
  waiters.pour_into(oldest_first);
  while (Waiter* waiter = oldest_first.pop()) waiter->job_finished();
}

}  // namespace solo::detail
