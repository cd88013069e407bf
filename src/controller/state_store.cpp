#include "controller/state_store.hpp"

#include <utility>

#include "controller/after_writes.hpp"
#include "controller/controller_core.hpp"
#include "job/support.hpp"
#include "solo/controller/detail/kept_states.hpp"

namespace solo {

std::string AnyState::text() const {
  if (core_ == nullptr) return "(changed in place)";
  return detail::text_or_threw("state", [this] { return core_->text(); });
}

namespace detail {
namespace {

/// For the exception being handled.
SOLO_NOINLINE void keep_or_report(LoopCore& loop, std::exception_ptr& first_error) noexcept {
  if (first_error) return loop.report_uncaught(Failed(std::current_exception()));
  first_error = std::current_exception();
}

[[noreturn]] void throw_too_late(const JobCore& writer) {
  if (writer.is_finished()) require_before_cleanup(writer, "emit");
  throw StateError("ctx.emit was called during the cleanup of " + writer.name() +
                   ": if_failed and if_cancelled give the state to leave behind");
}

}  // namespace

void StateStore::reset(Ref<StateCell> cell) noexcept {
  if (cell) {
    cell->store = this;
  } else {
    forget_states_of(this);
  }
  cell_ = std::move(cell);
}

StateCell& StateStore::borrow() {
  if (!current().is_unique() || innermost_ != nullptr) {
    throw StateError(
        "a state that cannot be copied is updated in place, which a snapshot of it or a write in "
        "progress rules out: drop the snapshot first, or emit a new state");
  }
  return *cell_;
}

void StateStore::write(ControllerCore& controller, JobCore* writer, Ref<StateCell>&& next) {
  const ControllerCore::Hold hold(controller);
  RuleBook& rules = controller.rules;
  const bool is_watched = controller.marks != 0;
  if (is_watched && runtime_of(controller.loop()).debug)
    trace_write(controller.loop(), writer, *next);
  RuleBook::Jobs concerned;
  const bool changes_alternative = next->alternative != controller.alternative;
  if (changes_alternative || rules.has_watchers()) {
    rules.find_concerned(controller, next->alternative, writer, concerned);
  }
  if (controller.listeners.has_streams()) controller.listeners.reserve(changes_to_publish() + 1);
  next->store = this;
  const StateCell* const previous = next == cell_ ? nullptr : cell_.get();
  Change change{{Access::make<AnyState>(previous), AnyState(*next), revision_ + 1,
                 Access::make<AnyJob>(Ref<JobCore>(writer))},
                {},
                {}};
  const bool is_deferred = being_published_ != nullptr;
  unpublished_.push_back(is_deferred ? defer(change) : change);

  if (innermost_ != nullptr && !innermost_->kept_current) innermost_->kept_current = cell_;
  const Scoped<Change*> nested(innermost_, &change);
  change.kept_previous = std::exchange(cell_, std::move(next));
  ++revision_;
  if (changes_alternative) {
    controller.for_each_lane([this](LaneCore& lane) { lane.alternative = cell_->alternative; });
  }
  writes_in_progress.enter();
  if (is_watched)
    trace(
        controller.loop(), [&change] { return "state: " + change.current.text(); },
        [&](Probe& probe) { probe.on_change(controller, change); });

  if (!concerned.empty()) rules.judge_handlers(concerned);
  if (controller.hears_changes()) controller.tell_change(change);
  std::exception_ptr error;
  if (!is_deferred) publish_all(controller, error);
  if (revision_ != change.revision) rules.find_concerned_again(controller, writer, concerned);
  if (!concerned.empty()) rules.enforce(concerned);
  if (!waits_.empty()) end_waits();
  writes_in_progress.leave();
  if (error) std::rethrow_exception(error);
}

SOLO_NOINLINE StateStore::Change& StateStore::defer(const Change& change) {
  return *new Change{change,
                     {},
                     {},
                     Ref<const StateCell>(Access::core(change.AnyTransition::previous)),
                     Ref<const StateCell>(Access::core(change.current)),
                     true};
}

std::uint64_t StateStore::changes_to_publish() const noexcept {
  const AnyTransition* oldest =
      being_published_ != nullptr ? being_published_ : unpublished_.front();
  return oldest != nullptr ? revision_ + 1 - oldest->revision : 0;
}

void StateStore::publish_all(ControllerCore& controller, std::exception_ptr& first_error) noexcept {
  while (Change* change = unpublished_.pop_front()) {
    being_published_ = change;
    try {
      controller.publish(*change);
    } catch (...) {
      keep_or_report(controller.loop(), first_error);
    }
    being_published_ = nullptr;
    if (change->is_deferred) discard(change);
  }
}

void StateStore::discard(const Change* deferred) noexcept { delete deferred; }

SOLO_NOINLINE void StateStore::end_waits() noexcept {
  Stack<ChangeWait> oldest_first;
  waits_.pour_into(oldest_first);
  while (ChangeWait* wait = oldest_first.pop()) wait->complete();
}

void StateStore::note_read(const JobCore& job) {
  if (job.is_finished()) return;
  if (!reads_) reads_ = std::make_unique<Reads>();
  reads_->by_root[&root_above(job)] = revision_;
}

SOLO_NOINLINE void StateStore::trace_write(LoopCore& loop, const JobCore* writer,
                                           const StateCell& next) noexcept {
  const std::string text = AnyState(next).text();
  if (writer == nullptr) return trace(loop, [&] { return "external_set_state: " + text; });
  trace(loop, [&] {
    const WorkingType* const type = writer->working_type;
    const bool leaves = !type->admits(next.alternative) && !writer->is_finished();
    return writer->name() + " emit: " + text +
           (leaves ? " (which is not " + type->name() + ": its next checkpoint cancels it)" : "");
  });
  if (!reads_) return;
  const std::uint64_t last_write = std::exchange(reads_->last_write_by_job, revision_ + 1);
  const auto read = reads_->by_root.find(&root_above(*writer));
  if (read == reads_->by_root.end()) return;
  if (std::exchange(read->second, revision_ + 1) >= last_write || writer->is_finished()) return;
  trace(loop, [&] {
    return writer->name() + " emits over another lane's write, made since it last read the state";
  });
}

const StateCell& read_state(JobCore& job, const WorkingType& type) {
  if (job.phase() == Phase::cleanup) require_before_cleanup(job, "state");
  if (job.is_cancelled()) throw_cancellation(job);
  ControllerCore& controller = as_lane(*job.scope).controller();
  const StateCell& now = controller.state.current();
  // A `keep_while` cannot write.
  if (job.needs_ruling()) check(job);
  if (!type.admits(controller.alternative)) controller.rules.refuse_type(job, type);
  if (controller.marks != 0 && runtime_of(*job.loop).debug) controller.state.note_read(job);
  return now;
}

void require_can_write(Scope& lane, const JobCore* job) {
  const ControllerCore& controller = as_lane(lane).controller();
  if (job != nullptr && job->phase() >= Phase::cleanup) throw_too_late(*job);
  if (controller.rules.is_asking_keep_while())
    throw_state_error("the state was written from inside keep_while, which must only read it");
  if (job != nullptr && job->is_cancelled()) throw_cancellation(*job);
  if (controller.stage() == Stage::finished)
    throw_state_error("the state was written after the controller had finished closing");
}

SOLO_FLATTEN void write_state(Scope& lane, JobCore* job, Ref<StateCell>&& next) {
  ControllerCore& controller = as_lane(lane).controller();
  controller.state.write(controller, job, std::move(next));
  if (job != nullptr && job->is_cancelled()) throw_cancellation(*job);
}

std::uint64_t revision_of(Scope& lane) noexcept {
  return as_lane(lane).controller().state.revision();
}

void write_update(Scope& lane, JobCore* job, Ref<StateCell>&& next, std::uint64_t based_on) {
  if (revision_of(lane) != based_on) {
    throw_state_error(
        "the state was written while the callable of an update was running, and the update would "
        "have erased that write, so it was not made: change the callable's parameter instead, or "
        "write after update has returned");
  }
  write_state(lane, job, std::move(next));
}

StateCell& borrow_state(Scope& lane) { return as_lane(lane).controller().state.borrow(); }

bool ChangeWait::start() noexcept {
  as_lane(lane_).controller().state.wait_for_change(*this);
  return true;
}

}  // namespace detail
}  // namespace solo
