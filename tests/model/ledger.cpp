#include "model/ledger.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>

#include "model/subject.hpp"

namespace model {
namespace {

bool is_root_of(const JobRecord& job, const LaneRecord* lane) {
  return job.lane == lane && job.parent == nullptr;
}

bool is_timed(const JobRecord& job) {
  return job.accumulator != nullptr && job.accumulator->timing.kind != solo::Timing::Kind::none;
}

bool has_failed_with(const JobRecord& job, const ErrorRecord& error) {
  return job.is_finished() && job.handle.outcome()->is_failed() &&
         error_in(job.handle.outcome()->failed()) == &error;
}

bool may_carry(const JobRecord& job, const ErrorRecord& error) {
  if (error.origin == ErrorRecord::Origin::stray) return false;
  if (error.job->descends_from(job)) return true;
  if (error.origin == ErrorRecord::Origin::rule && job.descends_from(*error.job)) return true;
  return job.source != nullptr && may_carry(*job.source, error);
}

}  // namespace

ErrorRecord* error_in(const solo::Failed& failure) {
  const Fault* const fault = failure.get_if<Fault>();
  return fault != nullptr ? fault->record : nullptr;
}

void Ledger::tell(const char* format, ...) {
  if (!mode_.is_telling && !mode_.is_keeping) return;
  std::array<char, 400> line;
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(line.data(), line.size(), format, arguments);
  va_end(arguments);
  if (mode_.is_telling) std::fprintf(stderr, "%s\n", line.data());
  if (mode_.is_keeping) story_.append(line.data()).append("\n");
}

void Ledger::require(bool holds, const char* property, int number) {
  if (holds) return;
  tell("VIOLATED: %s (%d)", property, number);
  if (violation_.empty()) violation_ = property + (" (" + std::to_string(number) + ")");
}

JobRecord& Ledger::add_job() {
  JobRecord& job = jobs.emplace_back();
  job.id = static_cast<int>(jobs.size());
  return job;
}

JobRecord* Ledger::find(const solo::AnyJob& job) {
  for (JobRecord& record : jobs) {
    if (job && record.handle == job) return &record;
  }
  return nullptr;
}

Fault Ledger::make_fault(ErrorRecord::Origin origin, JobRecord* job) {
  errors.push_back({.id = static_cast<int>(errors.size()) + 1, .origin = origin, .job = job});
  tell("error %d is thrown", errors.back().id);
  return Fault(errors.back());
}

bool Ledger::has_running_child(const JobRecord& job) const {
  return std::ranges::any_of(
      jobs, [&job](const JobRecord& child) { return child.parent == &job && child.is_running(); });
}

void Ledger::body_started(JobRecord& job, solo::TimePoint now) {
  tell("job %d starts", job.id);
  require(!job.started_at, "a body runs once", job.id);
  job.started_at = now;
  job_acted(job);
  if (job.source != nullptr && job.source->handle) {
    require(job.source->is_done(), "a continuation starts after its source is Done", job.id);
  }
  require(job.pinned == nullptr || job.pinned->subject != nullptr,
          "a chain keeps the controller of its head", job.id);
  if (job.lane != nullptr && job.parent == nullptr) check_root_start(job);
  if (job.accumulator != nullptr) check_group_start(job, now);
}

void Ledger::check_root_start(const JobRecord& root) {
  const LaneRecord& lane = *root.lane;
  std::size_t running = 1;
  for (const JobRecord& other : jobs) {
    if (&other == &root || !is_root_of(other, &lane)) continue;
    const bool shares_key = lane.is_pool && other.key != 0 && other.key == root.key;
    if (other.is_running()) {
      ++running;
      require(!shares_key, "roots of one key never overlap in a pool", root.id);
    } else if (other.is_queued() && other.rank < root.rank && !other.may_have_missed_its_turn) {
      const bool may_be_blocked = is_timed(other) || (lane.is_pool && other.key != 0);
      require(may_be_blocked && !shares_key, "roots start in the order of the queue", root.id);
    }
  }
  require(running <= lane.places, "roots never outnumber the places of their lane", root.id);
}

void Ledger::check_group_start(const JobRecord& group, solo::TimePoint now) {
  ++tally.groups;
  const solo::Timing& timing = group.accumulator->timing;
  const auto previous = std::exchange(group.accumulator->last_start, now);
  if (timing.kind == solo::Timing::Kind::throttle && previous) {
    require(now >= *previous + timing.span, "throttled groups start an interval apart", group.id);
  } else if (timing.kind == solo::Timing::Kind::debounce) {
    require(now >= group.last_event + timing.span ||
                (timing.max_wait && now >= group.first_event + *timing.max_wait),
            "a debounced group waits for quiet, or for max_wait", group.id);
  }
}

void Ledger::job_acted(const JobRecord& job) {
  for (const JobRecord* above = &job; above != nullptr; above = above->parent) {
    require(!above->is_finished(), "a job ends after its own work and its children's", above->id);
  }
}

void Ledger::callback_called(CallbackRecord& callback) {
  JobRecord& job = callback.job;
  tell("job %d calls a callback of kind %d", job.id, static_cast<int>(callback.kind));
  ++tally.callbacks;
  require(++callback.calls == 1, "a callback runs once", job.id);
  require(!callback.is_removed || callback.is_removed_late, "a removed callback never runs",
          job.id);
  if (callback.kind <= Kind::discard) {
    job_acted(job);
    check_cleanup_order(callback);
    job.has_begun_cleanup = true;
  } else if (job.handle) {
    require(callback.kind == Kind::when_finished ? job.is_finished() : job.is_cancelled(),
            "a listener hears only of what has happened", job.id);
  }
}

void Ledger::check_cleanup_order(const CallbackRecord& cleanup) {
  const JobRecord& job = cleanup.job;
  require(!has_running_child(job), "cleanup follows the children", job.id);
  require(job.cleanups_running == 0, "cleanups run one at a time", job.id);
  for (auto newer = callbacks.rbegin(); &*newer != &cleanup; ++newer) {
    if (&newer->job != &job || newer->kind != Kind::dispose || !newer->is_registered) continue;
    require(newer->calls != 0 || newer->is_removed, "cleanups run newest first", job.id);
  }
}

void Ledger::value_released(LeaseRecord& lease, const Value& value) {
  tell("job %d releases value %d", lease.job.id, value.serial);
  ++tally.releases;
  lease.is_posthumous = lease.is_beside && lease.value == nullptr && !lease.job.is_running() &&
                        !lease.job.is_cancelled();
  require(++lease.releases == 1, "a value is released once", lease.job.id);
  require(value.serial == (lease.child != nullptr ? lease.child->result : lease.serial),
          "a release gets the very value, not moved from", lease.job.id);
}

void Ledger::handler_called(JobRecord& job, bool is_for_failure) {
  tell("job %d calls its state handler", job.id);
  require(++job.handler_calls == 1, "a state handler runs once", job.id);
  require(job.started_at.has_value(), "an unstarted job has no state handler", job.id);
  require(job.cleanups_running == 0, "a state handler follows cleanup", job.id);
  if (!job.handle) return;
  require(job.is_finished() && !job.is_done() && job.is_cancelled() != is_for_failure,
          "a state handler matches the outcome", job.id);
}

void Ledger::finish_heard(const solo::AnyJob& job) {
  JobRecord* const record = find(job);
  if (record == nullptr) return;
  require(++record->finish_hooks == 1 && job.is_finished(), "a job ends once", record->id);
  require(!has_running_child(*record), "a job ends after its children", record->id);
}

void Ledger::error_answered(const solo::Failed& failure, const solo::AnyJob& job) {
  ++tally.answers;
  ErrorRecord* const error = error_in(failure);
  if (error == nullptr) return report_heard(failure.message());
  tell("error %d is answered for", error->id);
  ++error->answers;
  const JobRecord* const carrier = find(job);
  if (carrier == nullptr || carrier->is_branch || !has_failed_with(*carrier, *error)) return;
  require(!carrier->needs_no_answer, "an observed failure is not answered for", carrier->id);
}

/// An error that the library made itself.
void Ledger::report_heard(const std::string& message) {
  tell("an error is answered for: %s", message.c_str());
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("the loop was destroyed before the cleanup")) {
    return require(is_loop_destroyed, "only a loop's end cuts a cleanup short");
  }
  ++tally.misuses;
  if (says(" was draining when ")) {
    ++drain_reports;
  } else if (says("unattended work got a value")) {
    ++posthumous_reports;
  } else if (says("refers to locals of")) {
    ++borrowing_reports;
  } else {
    require(says("refers to a local of the body") && borrowing_cleanups-- > 0,
            "no error comes from nowhere");
  }
}

void Ledger::audit_at_rest(solo::TimePoint now) {
  for (const WaitRecord& wait : waits) {
    // Frames that have stopped stay for a while, and their waits with them.
    const bool may_have_stopped =
        wait.ctx.job().is_cancelled() || (wait.is_timed && wait.job.has_abandoned);
    require(may_have_stopped || !wait.is_overdue(), wait.property, wait.job.id);
  }
  for (const RemoteRecord& remote : remotes) {
    if (!remote.handle || (remote.job != nullptr && !remote.job->handle)) continue;
    require(remote.handle.is_finished() == (remote.job == nullptr || remote.job->is_finished()),
            "a remote job ends when its job does", remote.id);
  }
  for (const JobRecord& job : jobs) {
    if (job.is_running()) audit_running(job, now);
    if (job.is_waiting() && job.lane != nullptr) audit_queued(job);
  }
  for (const ControllerRecord& controller : controllers) {
    if (!controller.owned) continue;
    const bool may_be_busy = std::ranges::any_of(jobs, [&controller](const JobRecord& job) {
      return job.lane != nullptr && &job.lane->controller == &controller && job.is_launched &&
             !job.is_finished();
    });
    require(may_be_busy || controller.subject->is_closed() == controller.subject->is_finished(),
            "closing finishes as soon as the last job has");
    require(controller.heard == stamp_of(*controller.subject->current_state()).serial,
            "listeners hear the last write");
  }
}

bool Ledger::may_linger(const JobRecord& job) const {
  const bool has_forgotten_child = std::ranges::any_of(
      jobs, [&job](const JobRecord& child) { return child.parent == &job && !child.handle; });
  return job.patience != 0 || has_forgotten_child || has_running_child(job);
}

/// Its body has failed, and it waits for its children or its cleanup.
void Ledger::audit_failing(const JobRecord& root) {
  const bool may_be_read = root.is_observed || root.is_ignored || root.was_awaited ||
                           root.has_continuation || root.has_handles ||
                           (root.remote != nullptr && root.remote->handle);
  require(may_be_read || root.error->is_excused || root.error->answers != 0,
          "a failure that nobody observes is answered for without waiting", root.id);
  if (root.lane == nullptr) return;
  const solo::Pending pending = root.lane->controller.subject->pending();
  const auto entry = std::ranges::find(pending.entries, root.handle, &solo::PendingEntry::job);
  require(
      entry != pending.entries.end() && entry->failure && error_in(*entry->failure) == root.error,
      "pending shows the failure of a job that still waits", root.id);
}

void Ledger::audit_running(const JobRecord& job, solo::TimePoint now) {
  if (job.parent != nullptr) job_acted(*job.parent);
  if (job.is_cancelled()) {
    return require(may_linger(job) || job.is_branch, "a cancelled job ends as soon as it may",
                   job.id);
  }
  if (job.error != nullptr && job.parent == nullptr) audit_failing(job);
  if (job.cancellable && job.sections == 0 && !job.may_be_committed()) {
    require(job.parent == nullptr || !job.parent->is_cancelled(),
            "a cancellation reaches the children", job.id);
    require(!job.holds_request, "a held request is accepted after its section", job.id);
    require(job.bodies_running == 0 || !job.timeout || now < *job.started_at + *job.timeout,
            "a body does not outlast its timeout", job.id);
  }
  if (job.bodies_running == 0 || job.lane == nullptr || job.has_unsound_rule) return;
  const auto state = job.lane->controller.subject->current_state();
  const bool is_rejected =
      is_taboo(*state, job.taboo) || (job.needs_ready && !std::holds_alternative<Ready>(*state));
  require(!is_rejected || stamp_of(*state).writer == job.id,
          "a body runs only in states that its rules allow", job.id);
}

void Ledger::audit_queued(const JobRecord& job) {
  if (is_timed(job)) return;
  std::size_t running = 0;
  for (const JobRecord& other : jobs) {
    if (&other == &job || !is_root_of(other, job.lane)) continue;
    if (!other.handle) return;
    const bool is_ahead = other.is_running() || (other.is_waiting() && other.rank < job.rank);
    if (job.lane->is_pool && job.key != 0 && other.key == job.key && is_ahead) return;
    if (other.is_running()) ++running;
  }
  require(running == job.lane->places, "no job waits beside a free place", job.id);
}

void Ledger::audit_at_end() {
  for (const JobRecord& job : jobs) audit(job);
  for (const CallbackRecord& callback : callbacks) audit(callback);
  for (const LeaseRecord& lease : leases) audit(lease);
  for (const ErrorRecord& error : errors) audit(error);
  require(drain_reports == 0, "only cutting a drain short reports a loss");
  require(posthumous_reports <= std::ranges::count(leases, true, &LeaseRecord::is_posthumous),
          "only a value that comes after its job is reported as released");
}

void Ledger::audit(const JobRecord& job) {
  require(!job.is_running() && !job.is_waiting() && job.bodies_running == 0, "every job ends",
          job.id);
  if (!job.is_finished()) return;
  const solo::AnyOutcome& outcome = *job.handle.outcome();
  ++(outcome.is_done() ? tally.done : outcome.is_failed() ? tally.failed : tally.cancelled);
  require(!outcome.is_failed() || !outcome.is_cancelled(), "a job has one outcome", job.id);
  require(!job.expects_finish_hook || job.finish_hooks == 1, "on_finish hears every job", job.id);
  if (!job.typed || job.is_shared_handle) return;
  if (outcome.is_cancelled()) {
    // A group that is cancelled from `on_start` has started and yet skips its body, and so does a
    // deep descendant whose loop is destroyed before the stack has unwound.
    const bool may_skip = !job.started_at && ((job.accumulator != nullptr && job.has_hooks) ||
                                              (job.parent != nullptr && is_loop_destroyed));
    require(may_skip || outcome.cancelled().started() == job.started_at.has_value(),
            "a cancellation says whether the body ran", job.id);
  } else if (outcome.is_done() && !job.is_value_taken) {
    require(job.typed.outcome()->value().serial == job.result, "Done has the body's value", job.id);
  }
  if (job.has_handlers && job.started_at && !outcome.is_done() && !job.has_rules_above()) {
    require(job.handler_calls == 1, "only rules cost a job its state handler", job.id);
  }
}

void Ledger::audit(const CallbackRecord& callback) {
  const JobRecord& job = callback.job;
  if (!callback.is_registered || callback.is_removed) return;
  if (callback.kind == Kind::dispose) {
    return require(callback.calls == 1, "every cleanup runs", job.id);
  }
  if (!job.is_finished()) return;
  const bool is_due = callback.kind == Kind::when_finished ||
                      (callback.kind == Kind::discard ? !job.is_done() : job.is_cancelled());
  require(callback.calls == (is_due ? 1 : 0), "a callback runs if and only if it is due", job.id);
}

void Ledger::audit(const LeaseRecord& lease) {
  const JobRecord& job = lease.job;
  if (lease.child != nullptr && !lease.child->handle) return;
  bool is_acquired = lease.serial != 0;
  if (const JobRecord* const child = lease.child) {
    // A value that a cancellation overtook is the parent's to release, unless the child saw to it.
    const auto keeps_it = [child](const LeaseRecord& own) {
      return &own.job == child && own.is_returned;
    };
    const auto has_discarded = [child](const CallbackRecord& own) {
      return &own.job == child && own.kind == Kind::discard && own.calls != 0;
    };
    const bool is_overtaken = child->is_cancelled() && child->result != 0 &&
                              std::ranges::none_of(leases, keeps_it) &&
                              std::ranges::none_of(callbacks, has_discarded);
    // Whether a release ran as a discard depends on when its value came.
    const auto may_have_discarded = [child](const LeaseRecord& own) {
      return &own.job == child && own.is_discard && own.releases != 0;
    };
    if (is_overtaken && std::ranges::any_of(leases, may_have_discarded)) return;
    is_acquired = child->is_done() || is_overtaken;
  }
  const bool is_kept_if_done = lease.is_returned || (lease.is_discard && lease.value != nullptr);
  if (is_kept_if_done && !job.handle) return;
  const bool is_delivered = lease.is_disowned || (is_kept_if_done && job.is_done());
  require(lease.releases == (is_acquired && !is_delivered ? 1 : 0),
          "a value is either delivered or released", job.id);
}

void Ledger::audit(const ErrorRecord& error) {
  bool is_excused = error.is_excused;
  // Each further reader of an outcome is a further way for its error to go.
  int ways = 1;
  for (const JobRecord& job : jobs) {
    if (!may_carry(job, error)) continue;
    is_excused = is_excused || job.is_ignored ||
                 (job.is_observed && (!job.handle || has_failed_with(job, error)));
    ways += job.late_awaits;
    if (job.parent != nullptr && (job.has_continuation || job.has_handles)) ++ways;
  }
  require(error.answers + error.catches != 0 || is_excused, "no error is lost", error.id);
  require(error.answers + error.catches <= ways, "an error is caught or answered once", error.id);
}

}  // namespace model
