// What a controller does as its jobs start and end, and its calls to hooks and the observer.

#include <utility>

#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "platform/abi.hpp"
#include "solo/controller/observer.hpp"

namespace solo::detail {
namespace {

void answer_by_default(LoopCore& loop, const AnyJob& job, const Failed& failure) {
  if (const auto handler = runtime_of(loop).unanswered) return handler(job, failure);
  loop.report_uncaught(failure);
}

/// The observer may replace itself during the call.
template <class F>
void tell_observer(LoopCore& loop, F hook) noexcept {
  if (const auto observer = runtime_of(loop).observer) isolate(loop, [&] { hook(*observer); });
}

}  // namespace

template <class... Args>
void ControllerCore::tell(void (Observer::*observer_hook)(const AnyController&, Args...),
                          void (AnyController::*own_hook)(Args...),
                          std::type_identity_t<Args>... args) noexcept {
  if (user_ == nullptr) return;
  tell_observer(loop(), [&](Observer& observer) { (observer.*observer_hook)(*user_, args...); });
  isolate(loop(), [&] { (user_->*own_hook)(args...); });
}

void ControllerCore::tell_created() noexcept {
  tell_probes(loop(), [this](Probe& probe) { probe.on_create(*this); });
  tell_observer(loop(), [this](Observer& observer) { observer.on_create(*user_); });
}

void ControllerCore::tell_close() noexcept { tell(&Observer::on_close, &AnyController::on_close); }

SOLO_NOINLINE void ControllerCore::tell_change(const AnyTransition& change) noexcept {
  tell(&Observer::on_change, &AnyController::tell_change, change);
}

void ControllerCore::tell_enqueue(JobCore& job) noexcept {
  const Hold hold(*this);
  if (user_ == nullptr) return;
  tell_observer(loop(), [&](Observer& observer) { observer.on_enqueue(*user_, handle_of(job)); });
  tell_job_listeners(job);
}

void ControllerCore::tell_start(JobCore& job) noexcept {
  tell_job_listeners(job);
  tell(&Observer::on_start, &AnyController::on_start, handle_of(job));
}

void ControllerCore::tell_finish(JobCore& job) noexcept {
  tell_job_listeners(job);
  tell(&Observer::on_finish, &AnyController::on_finish, handle_of(job));
}

// These three may come after the job's end, when it no longer pins the controller.

void ControllerCore::tell_error(JobCore& job, const Failed& failure, Answer answer) noexcept {
  const Hold hold(*this);
  tell(&Observer::on_error, &AnyController::on_error, handle_of(job), failure, answer);
}

void ControllerCore::tell_log(JobCore& job, const LogMessage& message) noexcept {
  const Hold hold(*this);
  tell(&Observer::on_log, &AnyController::on_log, handle_of(job), message);
}

void ControllerCore::ask_to_answer(JobCore& job, const Failed& failure) {
  if (user_ == nullptr) return answer_by_default(loop(), handle_of(job), failure);
  const Hold hold(*this);
  user_->on_unanswered(handle_of(job), failure);
}

SOLO_NOINLINE void ControllerCore::report_listener_error(const std::exception_ptr& error) noexcept {
  const Failed failure(error);
  try {
    user_->on_listener_error(failure);
  } catch (...) {
    loop().report_uncaught(failure);
    if (!is_same_error(std::current_exception(), error)) report_hook_error(loop());
  }
}

void ControllerCore::run_state_handler(Ticket& ticket) noexcept {
  JobCore& job = ticket.job;
  if (job.is_done() || user_ == nullptr || rules.has_lost_handlers(job)) return;
  try {
    const Ref<const StateCell> now(state.current());
    Ref<StateCell> result;
    if (job.is_cancelled()) {
      if (ticket.if_cancelled) result = ticket.if_cancelled(*now, job.cancellation());
    } else if (ticket.if_failed) {
      result = ticket.if_failed(*now, job.failure());
    }
    if (result && !rules.has_lost_handlers(job)) state.write(*this, &job, std::move(result));
  } catch (...) {
    report_stray(job, std::current_exception());
  }
}

void LaneCore::on_start(JobCore& job) noexcept {
  if (job.has(mark::watched)) controller_.rules.watch(*ticket_of(job));
  if (hears_all()) controller_.tell_start(job);
}

void LaneCore::remove_root(JobCore& root) noexcept {
  free_place(root);
  offer_place();
}

void LaneCore::on_finish(JobCore& job) noexcept {
  if (job.has(mark::watched) && job.has_started()) {
    Ticket& ticket = *ticket_of(job);
    if (ticket.has_handlers()) controller_.run_state_handler(ticket);
    controller_.rules.unwatch(ticket);
  }
  const bool held_place = job.is_listed_root();
  if (held_place) free_place(job);
  if (hears_all()) controller_.tell_finish(job);
  if (held_place) offer_place();
}

void LaneCore::offer_place() noexcept {
  if (!queue_.empty() || controller_.is_closed()) controller_.wake();
}

void LaneCore::on_error(JobCore& job, const Failed& failure, Answer answer) noexcept {
  controller_.tell_error(job, failure, answer);
}

void LaneCore::on_log(JobCore& job, const LogMessage& message) noexcept {
  controller_.tell_log(job, message);
}

void LaneCore::on_unanswered(JobCore& job, const Failed& failure) {
  controller_.ask_to_answer(job, failure);
}

bool LaneCore::may_describe() const noexcept { return controller_.user() != nullptr; }

bool LaneCore::hears_all() const noexcept { return controller_.hears_jobs(); }

std::optional<Cancelled> LaneCore::vet(JobCore& job) { return controller_.rules.vet(job); }

std::optional<Cancelled> LaneCore::consult(JobCore& job) { return controller_.rules.consult(job); }

void LaneCore::prepare_child(JobCore& maker, JobCore& child) {
  Ticket& ticket = need_ticket(child);
  if (!maker.has(mark::rules)) return;
  ticket.keep_while = ticket_of(maker)->keep_while;
  if (ticket.keep_while) child.add_mark(mark::rules | mark::watched);
}

}  // namespace solo::detail

namespace solo {

void AnyController::on_unanswered(const AnyJob& job, const Failed& failure) {
  detail::answer_by_default(core_->loop(), job, failure);
}

void AnyController::on_listener_error(const Failed& failure) {
  core_->loop().report_uncaught(failure);
}

}  // namespace solo
