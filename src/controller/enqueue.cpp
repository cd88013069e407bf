// How jobs join a queue, and what the policies do about those that are there.

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/cancellation.hpp"
#include "job/retry_guard.hpp"
#include "job/support.hpp"
#include "solo/controller/lane.hpp"
#include "solo/controller/reasons.hpp"

namespace solo::detail {
namespace {

/// The queued jobs of a key that can be replaced, oldest first. Jobs join at both ends, so the
/// search begins at both and passes few that cannot.
Vector<Ref<JobCore>> replaceable_in(const KeyEntry& entry) {
  Vector<Ref<JobCore>> jobs;
  for (const Ticket* ticket = entry.queued.front(); ticket != nullptr && ticket->job.is_cancellable;
       ticket = entry.queued.after(*ticket)) {
    jobs.emplace_back(ticket->job);
  }
  const auto leading = std::ssize(jobs);
  for (const Ticket* ticket = entry.queued.back(); jobs.size() < entry.cancellable_queued;
       ticket = entry.queued.before(*ticket)) {
    if (ticket->job.is_cancellable) jobs.emplace_back(ticket->job);
  }
  std::reverse(jobs.begin() + leading, jobs.end());
  return jobs;
}

std::string behind_text(const JobCore& running) {
  return " while " + running.name() + " is running: it starts after " + running.name() + " ends";
}

}  // namespace

Ticket& need_ticket(JobCore& job) {
  if (!job.label) job.set_label(std::make_unique<Ticket>(job));
  return *ticket_of(job);
}

std::size_t checked_capacity(std::optional<std::size_t> capacity) {
  if (capacity == 0U) throw ArgumentError("a capacity must be at least 1");
  return capacity.value_or(std::numeric_limits<std::size_t>::max());
}

void apply(JobCore& job, JobSettings&& settings) {
  set_limits(job, settings.cancellable, settings.timeout);
  set_is_expected_error(job, std::move(settings.is_expected_error));
  Conditions& conditions = settings.conditions;
  const bool has_rules = conditions.can_start || conditions.keep_while;
  if (has_rules || conditions.has_handlers()) {
    static_cast<Conditions&>(need_ticket(job)) = std::move(conditions);
    if (has_rules) job.add_mark(mark::rules);
  }
  if (settings.key.has_value()) need_ticket(job).key = std::move(settings.key);
  if (settings.describe) need_ticket(job).describe = std::move(settings.describe);
}

void enqueue_plain(Scope& lane, JobCore& job) { as_lane(lane).enqueue_plain(job); }

void enqueue(Scope& lane, Ref<JobCore>& job, Placement placement) {
  as_lane(lane).enqueue(job, placement);
}

void LaneCore::enqueue_plain(JobCore& job) {
  controller_.end_declarations();
  if (controller_.is_closed() || is_full()) return turn_away(job);
  insert(job, false);
  if (marks != 0) controller_.tell_enqueue(job);
}

void LaneCore::enqueue(Ref<JobCore>& job, Placement placement) {
  controller_.end_declarations();
  if (job->scope.get() != this) {
    throw ArgumentError(job->name() +
                        " was not made by this controller or lane: make it with this one's job()");
  }
  const Policy policy = placement.policy;
  const bool has_key = job->label && job->label->key.has_value();
  if (policy != Policy::sequential && !has_key) {
    throw ArgumentError(to_text(policy) + " compares keys, and " + job->name() + " has none");
  }
  require_unused(*job);

  KeyEntry* entry = has_key ? keys_.find(job->label->key) : nullptr;
  if (policy == Policy::droppable) {
    const bool may_share = entry != nullptr && controller_.stage() <= Stage::draining;
    if (JobCore* match = may_share ? find_match(*entry) : nullptr)
      return drop_duplicate(job, *match);
  }
  const bool replaces = entry != nullptr && policy >= Policy::replace;
  const auto replaced = replaces ? replaceable_in(*entry) : Vector<Ref<JobCore>>();
  if (controller_.is_closed() || (is_full() && replaced.empty())) return turn_away(*job);

  std::optional<RetryGuard> guard;
  if (!replaced.empty()) guard.emplace();
  if (placement.first && queue_.has_overtaken()) need_ticket(*job);
  if (has_key) ticket_of(*job)->entry = entry != nullptr ? entry : &keys_.add(job->label->key);
  job->is_shared_only = job->is_shared_only || policy == Policy::droppable;
  insert(*job, placement.first);
  if (placement.first && being_vetted_ != nullptr) keep_at_head(*being_vetted_);
  if (marks != 0) controller_.tell_enqueue(*job);
  if (!replaces) return;

  const ControllerCore::Hold hold(controller_);
  for (const Ref<JobCore>& old : replaced) {
    remove(*old, cancelled_for<ReplacedCancelReason>(job->where, Started::no), Force::no);
  }
  if (policy == Policy::restart && holds(*job) && entry->running != nullptr) {
    restart(entry->running->job, job->where);
  }
}

void LaneCore::turn_away(JobCore& job) {
  const RetryGuard guard;
  const bool is_closed = controller_.is_closed();
  trace(loop(), [&] { return "enqueue " + job.name() + (is_closed ? ": closed" : ": full"); });
  job.cancel(is_closed ? cancelled_for<ClosedCancelReason>(job.where, Started::no)
                       : cancelled_for<FullCancelReason>(job.where, Started::no));
}

JobCore* LaneCore::find_match(const KeyEntry& entry) const noexcept {
  if (!entry.queued.empty()) return &entry.queued.back()->job;
  JobCore& running = entry.running->job;
  return running.is_cancelled() || running.is_finished() ? nullptr : &running;
}

void LaneCore::drop_duplicate(Ref<JobCore>& job, JobCore& match) {
  if (match.result_type() != job->result_type()) {
    throw ArgumentError(job->name() + " gives " + full_name(job->result_type()) +
                        ", but the job that has its key gives " + full_name(match.result_type()) +
                        ": give them different keys");
  }
  const RetryGuard guard;
  match.is_shared_only = job->is_shared_only = true;
  const Ref<JobCore> newcomer = std::exchange(job, Ref<JobCore>(match));
  trace(loop(), [&] {
    const std::string line = "enqueue " + newcomer->name() + ": duplicate of " + match.name();
    if (match.is_running()) {
      return line + ", which is running: if awaited from inside " + match.name() +
             ", it waits for itself";
    }
    return has_free_place() ? line : line + ", which is queued" + behind_text(*roots.newest());
  });
  newcomer->cancel(cancelled_for<DuplicateCancelReason>(newcomer->where, Started::no));
}

inline void LaneCore::insert(JobCore& job, bool first) noexcept {
  job.enter_queue();
  first ? queue_.push_front(job) : queue_.push_back(job);
  if (Ticket* const ticket = ticket_of(job); ticket != nullptr) {
    if (KeyEntry* const entry = ticket->entry) {
      first ? entry->queued.push_front(*ticket) : entry->queued.push_back(*ticket);
      if (job.is_cancellable) ++entry->cancellable_queued;
    }
    if (ticket->is_timed) ticket->on_queued();
  }
  if (has_free_place()) controller_.wake();
  if (marks == 0) return;
  trace(
      loop(),
      [this, &job, first] {
        return "enqueue " + job.name() + (first ? " first" : "") +
               (has_free_place() ? "" : behind_text(*roots.newest()));
      },
      [&job](Probe& probe) { probe.on_queued(job); });
}

void LaneCore::keep_at_head(JobCore& job) noexcept {
  Ticket* const ticket = ticket_of(job);
  if (ticket == nullptr || !holds(job)) return;
  queue_.remove(job);
  queue_.push_front(job);
  if (ticket->entry == nullptr) return;
  ticket->entry->queued.remove(*ticket);
  ticket->entry->queued.push_front(*ticket);
}

void LaneCore::restart(JobCore& running, std::source_location where) noexcept {
  if (running.is_cancelled() || running.is_finished()) return;
  trace(loop(), [&] {
    if (!running.is_cancellable)
      return "restart: " + running.name() + " refuses, and runs to its end";
    if (is_in_section(running)) return "restart: " + running.name() + " holds the request back";
    return "restart: cancel " + running.name();
  });
  running.cancel(cancelled_for<ReplacedCancelReason>(where));
}

}  // namespace solo::detail
