// A job's way from its start to its finish.

#include "solo/job/detail/job_core.hpp"

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/group.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

void drop_all(Stack<Registration>& registrations) noexcept {
  while (Registration* registration = registrations.pop()) {
    registration->clear();
    registration->release();
  }
}

}  // namespace

Extras::~Extras() { drop_registrations(); }

void Extras::drop_registrations() noexcept {
  for (Stack<Registration>* stack :
       {&on_cancel, &when_cancelled, &when_finished, &cleanups, &skipped, &kept}) {
    drop_all(*stack);
  }
  values.reset();
}

JobCore::~JobCore() { delete extras; }

Extras& JobCore::need_extras() {
  if (extras == nullptr) extras = new Extras(*this);
  return *extras;
}

void JobCore::destroy() noexcept {
  if (is_finished()) [[likely]] {
    delete this;
    return;
  }
  if (extras != nullptr && !extras->followers.empty()) {
    // Nobody can start it any more, so those that follow it would wait for ever.
    const Ref<JobCore> self(this);
    cancel(lasting_cancellation<ManualCancelReason>(), Force::yes);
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

void JobCore::start_later() noexcept {
  engage(Phase::waiting);
  scope->roots.push(*this);
  if (loop->is_shut_down()) return drop(lasting_cancellation<ShutdownCancelReason>());
  loop->post(*this);
}

void JobCore::start() noexcept {
  if (loop->is_shut_down()) [[unlikely]] {
    return drop(lasting_cancellation<ShutdownCancelReason>());
  }
  phase = Phase::body;
  has_started = true;
  // Zero is no job's id.
  if (++loop->last_job_id == 0) ++loop->last_job_id;
  id = loop->last_job_id;
  trace(*loop, [this] { return "start " + name(); });
  if (extras != nullptr) {
    arm_deadline();
    if (const auto observer = extras->observer) {
      isolate(*loop, [&] { observer->on_start(handle_of(*this)); });
    }
  }
  scope->on_start(*this);
  if (this_thread.nested_starts < max_nested_starts) [[likely]] {
    ++this_thread.nested_starts;
    begin_body();
    --this_thread.nested_starts;
    if (phase == Phase::body) return;
  }
  loop->post(*this);
}

void JobCore::begin_body() noexcept {
  state = State::running;
  std::exception_ptr error;
  try {
    call_body();
  } catch (...) {
    error = std::current_exception();
  }
  if (top == nullptr) {
    state = State::idle;
  } else {
    drive();
  }
  if (state != State::suspended) end_body(error);
}

void JobCore::end_body(std::exception_ptr& error) noexcept {
  phase = Phase::children;
  stopping = shielded = false;
  if (state == State::returned) {
    const Busy busy(*this);
    error = std::move(top->error);
    try {
      if (!error) take_result(*top);
    } catch (...) {
      error = std::current_exception();
    }
    state = State::idle;
    std::exchange(top, nullptr)->handle.destroy();
  }
  if (error) fail(error);
  if (group != nullptr && !outcome.is_done()) group->branch_failed(*this);
}

void JobCore::run() noexcept {
  if (busy_ != 0) [[unlikely]] {
    stalled_ = true;
    return;
  }
  switch (phase) {
    case Phase::waiting:
      return kind == Kind::plain ? start() : follow_source();
    case Phase::body:
      if (state == State::idle && !loop->is_shut_down()) {
        begin_body();
      } else {
        if (state == State::suspended) resume();
        std::exception_ptr error;
        if (state != State::suspended) end_body(error);
      }
      if (phase != Phase::body) advance();
      return;
    case Phase::finished:
      return check_observed();
    default:
      return advance();
  }
}

void JobCore::advance() noexcept {
  if (!children.empty()) return;
  if ((top == nullptr && extras == nullptr && group == nullptr) || wind_down()) finish();
}

/// Takes the steps between the children's end and the finish. Returns whether all are done.
bool JobCore::wind_down() noexcept {
  const Busy busy(*this);
  if (phase == Phase::children) {
    if (extras != nullptr) disarm_deadline();
    state = State::idle;
    if (extras != nullptr && extras->frame_loans != 0) {
      extras->parked = std::exchange(top, nullptr);
    } else {
      destroy_frames(std::exchange(top, nullptr));
    }
    phase = Phase::first_barrier;
  }
  if (phase == Phase::first_barrier && group != nullptr && !group->pass_first_barrier(*this)) {
    return false;
  }
  if (phase == Phase::second_barrier && !group->pass_second_barrier(*this)) return false;
  phase = Phase::cleanup;
  if (extras != nullptr && !run_cleanup()) return false;
  if (group == nullptr) return true;
  phase = Phase::second_barrier;
  return group->pass_second_barrier(*this);
}

void JobCore::drop(const Cancelled& cancellation) noexcept {
  const Ref<LoopCore> home(loop);
  if (phase == Phase::created) engage(Phase::waiting);
  if (phase == Phase::queued) scope->withdraw(*this);
  if (!outcome.is_cancelled()) outcome.cancelled_ = with_started(cancellation, false);
  if (extras != nullptr) leave_source();
  finish();
  home->flush_if_shut_down();
}

void JobCore::fix_outcome() noexcept {
  if (outcome.is_cancelled()) {
    drop_value();
    if (parent != nullptr && !parent->outcome.is_cancelled() && parent->phase == Phase::body) {
      outcome.cancelled_ = as_outcome_of(outcome.cancelled_, *this);
    }
  } else if (extras != nullptr && outcome.is_done()) {
    settle_value();
    drop_discards();
  }
  if (extras != nullptr && extras->held) {
    trace(*loop, [this] { return name() + " ended, and the request that it held is lost"; });
    extras->held.reset();
  }
}

void JobCore::finish() noexcept {
  unlink_if_linked();
  std::optional<Failed> covered;
  if (extras != nullptr || outcome.is_cancelled()) {
    const Busy busy(*this);
    fix_outcome();
    if (outcome.is_cancelled() && outcome.is_failed()) covered = std::move(outcome.failed_);
    stalled_ = false;
  }
  phase = Phase::finished;
  if (kind != Kind::latch)
    trace(*loop, [this] { return "finish " + name() + ": " + outcome_text(); });
  scope->on_finish(*this);
  if (extras != nullptr) tell_finished();
  told_cancelled_ = told_finished_ = true;
  if (covered) answer_failure(*covered);

  if (!waiters.empty()) wake_waiters();
  if (extras != nullptr) wake_followers();
  if (outcome.is_failed()) schedule_check();
  if (group != nullptr) std::exchange(group, nullptr)->branch_finished(*this);

  const bool is_on_loan = extras != nullptr && extras->loans != 0;
  if (JobCore* const former = std::exchange(parent, nullptr)) {
    if (is_on_loan) {
      extras->lender = former;
      extras->lender_keeps_frames = extras->frame_loans != 0;
      former->lend(extras->lender_keeps_frames);
    }
    unstack();
    if (former->phase == Phase::children && former->children.empty()) loop->post(*former);
  }
  awaits_loans_ = is_on_loan;
  if (!is_on_loan) retire();
}

void JobCore::wake_waiters() noexcept {
  Stack<Waiter> oldest_first;
  waiters.pour_into(oldest_first);
  while (Waiter* waiter = oldest_first.pop()) waiter->job_finished();
}

void JobCore::retire() noexcept {
  is_retired_ = true;
  awaits_loans_ = false;
  if (extras != nullptr) extras->drop_registrations();
  drop_body();
  if (traits) traits->drop_callbacks();
  if (extras != nullptr) {
    extras->is_expected_error = nullptr;
    extras->rethrown.reset();
    extras->finished_source = nullptr;
    if (!is_linked()) extras->former_observer = std::exchange(extras->observer, nullptr);
    if (const Ref<Scope> pinned = std::move(extras->pinned_scope)) pinned->unpin();
  }
  scope->unpin();
  release();
}

}  // namespace solo::detail
