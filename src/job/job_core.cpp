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
  kept_states = nullptr;
}

void JobCore::drop_rare_parts() noexcept {
  delete std::exchange(extras, nullptr);
  traits = nullptr;
}

[[gnu::noinline]] Extras& JobCore::need_extras() {
  if (extras == nullptr) extras = new Extras(*this);
  return *extras;
}

void JobCore::destroy() noexcept {
  if (SOLO_RARELY(!is_finished())) return destroy_unfinished();
  delete this;
}

[[gnu::noinline]] void JobCore::destroy_unfinished() noexcept {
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

// The steps that every job takes are inlined into each other, and the rest are kept out of line.

[[gnu::noinline]] void JobCore::fail_to_call() noexcept {
  phase = Phase::children;
  stopping = shielded = false;
  fail(std::current_exception());
}

SOLO_INLINE void JobCore::take_returned() noexcept {
  const Busy busy(*this);
  if (!top->error) [[likely]] {
    try {
      take_result(*top);
    } catch (...) {
      top->error = std::current_exception();
    }
  }
  state = State::idle;
  Frame* const returned = std::exchange(top, nullptr);
  if (!returned->error) [[likely]] {
    return returned->handle.destroy();
  }
  const std::exception_ptr error = std::move(returned->error);
  returned->handle.destroy();
  fail(error);
}

SOLO_INLINE void JobCore::end_body() noexcept {
  phase = Phase::children;
  stopping = shielded = false;
  if (state == State::returned) take_returned();
  if (SOLO_RARELY(group != nullptr) && !outcome.is_done()) group->branch_failed(*this);
}

SOLO_INLINE void JobCore::begin_body() noexcept {
  const Running running(*this);
  state = State::running;
  try {
    call_body();
  } catch (...) {
    fail_to_call();
  }
  if (top == nullptr) {
    state = State::idle;
  } else {
    drive(running);
  }
  if (state != State::suspended) end_body();
}

[[gnu::noinline]] void JobCore::start_extras() noexcept {
  arm_deadline();
  if (const auto observer = extras->observer) {
    isolate(*loop, [&] { observer->on_start(handle_of(*this)); });
  }
}

void JobCore::start() noexcept {
  if (begin()) loop->post(*this);
}

[[gnu::noinline]] bool JobCore::begin() noexcept {
  if (loop->is_shut_down()) [[unlikely]] {
    drop(lasting_cancellation<ShutdownCancelReason>());
    return false;
  }
  phase = Phase::body;

  // Zero is no job's id.
  if (++loop->last_job_id == 0) ++loop->last_job_id;
  id = loop->last_job_id;
  trace(
      *loop, [this] { return "start " + name(); }, [this](Probe& probe) { probe.on_start(*this); });
  if (has_extras()) start_extras();
  if (SOLO_RARELY(traits) || scope->hears_all()) scope->on_start(*this);
  if (const std::uint32_t nested = loop->nested_starts; nested < max_nested_starts) [[likely]] {
    loop->nested_starts = nested + 1;
    begin_body();
    loop->nested_starts = nested;
    return phase != Phase::body;
  }
  return true;
}

SOLO_INLINE void JobCore::advance() noexcept {
  if (SOLO_RARELY(!children.empty())) return;
  if (!must_wind_down() || wind_down()) finish();
}

[[gnu::noinline]] void JobCore::go_on() noexcept {
  if (state == State::idle && !loop->is_shut_down()) {
    begin_body();
  } else {
    if (state == State::suspended) resume();
    if (state != State::suspended) end_body();
  }
  if (phase != Phase::body) advance();
}

void JobCore::run() noexcept {
  if (busy_ != 0) [[unlikely]] {
    stalled_ = true;
  } else if (phase == Phase::body) {
    go_on();
  } else if (phase == Phase::waiting) {
    kind == Kind::plain ? start() : follow_source();
  } else if (phase == Phase::finished) {
    check_observed();
  } else {
    advance();
  }
}

void JobCore::resume_stalled() noexcept {
  stalled_ = false;
  loop->post(*this);
}

bool JobCore::has_only_to_finish() const noexcept {
  return phase == Phase::children && !must_wind_down() && !SOLO_RARELY(busy_ != 0) &&
         !SOLO_RARELY(!children.empty());
}

bool JobCore::finish_for(const Fiber& waiter) noexcept {
  if (!has_only_to_finish() || SOLO_RARELY(!waiters.empty())) return false;
  if (SOLO_RARELY(!loop->is_only_ready(*this)) || !loop->can_save_turns(waiter)) return false;
  loop->count_turns(2);
  unlink();
  finish();
  return true;
}

/// Takes the steps between the children's end and the finish. Returns whether all are done.
[[gnu::noinline]] bool JobCore::wind_down() noexcept {
  if (is_committed && !has_extras()) return true;
  const Busy busy(*this);
  if (phase == Phase::children) {
    if (has_extras()) disarm_deadline();
    state = State::idle;
    if (extras != nullptr && extras->frame_loans != 0) {
      extras->parked = std::exchange(top, nullptr);
    } else if (top != nullptr) {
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

[[gnu::noinline]] void JobCore::drop(const Cancelled& cancellation) noexcept {
  const Ref<LoopCore> home(loop);
  if (phase == Phase::created) engage(Phase::waiting);
  if (phase == Phase::queued) scope->withdraw(*this);
  if (!outcome.is_cancelled()) outcome.cancelled_ = with_started(cancellation, false);
  if (has_extras()) leave_source();
  finish();
  home->flush_if_shut_down();
}

void JobCore::fix_outcome() noexcept {
  if (outcome.is_cancelled()) {
    give_up_value();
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

SOLO_INLINE void JobCore::declare_finished() noexcept {
  phase = Phase::finished;
  if (loop->is_watched() && kind != Kind::latch) {
    trace(
        *loop, [this] { return "finish " + name() + ": " + outcome_text(); },
        [this](Probe& probe) { probe.on_finish(*this); });
  }
  if (parent == nullptr || SOLO_RARELY(traits) || scope->hears_all()) scope->on_finish(*this);
  if (has_extras()) tell_finished();
  told_cancelled_ = told_finished_ = true;
}

SOLO_INLINE void JobCore::tell_waiters() noexcept {
  if (SOLO_RARELY(!waiters.empty())) wake_waiters();
  if (has_extras()) wake_followers();
  if (outcome.is_failed()) schedule_check();
  if (SOLO_RARELY(group != nullptr)) std::exchange(group, nullptr)->branch_finished(*this);
}

SOLO_INLINE void JobCore::leave_parent() noexcept {
  JobCore* const former = std::exchange(parent, nullptr);
  if (former == nullptr) return;
  unstack();
  if (former->phase == Phase::children && former->children.empty()) loop->post(*former);
}

SOLO_INLINE void JobCore::retire() noexcept {
  is_retired_ = true;
  if (has_extras()) extras->drop_registrations();
  if (SOLO_RARELY(has_body_to_drop)) drop_body();
  if (SOLO_RARELY(traits)) traits->drop_callbacks();
  if (has_extras()) retire_extras();
  scope->unpin();
  release();
}

[[gnu::noinline]] void JobCore::finish() noexcept {
  if (SOLO_RARELY(is_linked())) unlink();
  if (has_extras() || outcome.is_cancelled()) {
    fix_outcome_and_declare();
  } else {
    declare_finished();
  }
  tell_waiters();
  if (has_extras() && extras->loans != 0) return await_loans();
  leave_parent();
  retire();
}

[[gnu::noinline]] void JobCore::fix_outcome_and_declare() noexcept {
  std::optional<Failed> covered;
  {
    const Busy busy(*this);
    fix_outcome();
    if (outcome.is_cancelled() && outcome.is_failed()) covered = std::move(outcome.failed_);
    stalled_ = false;
  }
  declare_finished();
  if (covered) answer_failure(*covered);
}

[[gnu::noinline]] void JobCore::await_loans() noexcept {
  if (parent != nullptr) {
    extras->lender = parent;
    extras->lender_keeps_frames = extras->frame_loans != 0;
    parent->lend(extras->lender_keeps_frames);
  }
  leave_parent();
  awaits_loans_ = true;
}

[[gnu::noinline]] void JobCore::wake_waiters() noexcept {
  if (waiters.newest()->older() == nullptr) return waiters.pop()->job_finished();
  Stack<Waiter> oldest_first;
  waiters.pour_into(oldest_first);
  while (Waiter* waiter = oldest_first.pop()) waiter->job_finished();
}

void JobCore::retire_after_loans() noexcept {
  awaits_loans_ = false;
  retire();
}

[[gnu::noinline]] void JobCore::retire_extras() noexcept {
  extras->is_expected_error = nullptr;
  extras->rethrown.reset();
  extras->finished_source = nullptr;
  if (!is_linked()) extras->former_observer = std::exchange(extras->observer, nullptr);
  if (const Ref<Scope> pinned = std::move(extras->pinned_scope)) pinned->unpin();
}

}  // namespace solo::detail
