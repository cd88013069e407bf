// How jobs join a queue, and what the policies do about those that are there.

#include <algorithm>
#include <utility>

#include "controller/controller_core.hpp"
#include "job/parts.hpp"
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

}  // namespace

Ticket& need_ticket(JobCore& job) {
  if (!job.label) job.set_label(std::make_unique<Ticket>(job));
  return *ticket_of(job);
}

std::size_t checked_capacity(std::optional<std::size_t> capacity) {
  if (capacity == 0U) throw ArgumentError("a capacity must be at least 1");
  return capacity.value_or(std::numeric_limits<std::size_t>::max());
}

void set_conditions(JobCore& job, Conditions conditions) {
  Conditions& own = need_ticket(job);
  own = std::move(conditions);
  job.add_mark(own.has_rules() ? mark::watched | mark::rules : mark::watched);
}

void name_ticket(JobCore& job, Key&& key, Describe&& describe) {
  Ticket& ticket = need_ticket(job);
  ticket.key = std::move(key);
  ticket.describe = std::move(describe);
}

void enqueue_plain(Scope& lane, JobCore& job) { as_lane(lane).enqueue_plain(job); }

void enqueue(Scope& lane, Ref<JobCore>& job, Placement placement) {
  as_lane(lane).enqueue(job, placement);
}

void LaneCore::enqueue_plain(JobCore& job) {
  if (marks != 0 || is_full() || !controller_.is_under_way()) return enqueue_with_checks(job);
  job.enter_queue();
  queue_.push_back(job);
  if (has_free_place()) controller_.wake();
}

SOLO_NOINLINE void LaneCore::enqueue_with_checks(JobCore& job) {
  Ref<JobCore> kept(job);
  enqueue(kept, {});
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
      return drop_duplicate(job, *match, placement.priority);
  }
  if (controller_.is_closed()) return turn_away(*job);
  if (auto* const limits = find<Cancellation>(*job); limits != nullptr && limits->is_overdue()) {
    const RetryGuard guard;
    return limits->expire();
  }
  const bool replaces = entry != nullptr && policy >= Policy::replace;
  if (is_full() || (replaces && entry->cancellable_queued != 0)) {
    return enqueue_in_place_of_others(*job, entry, placement);
  }
  join(*job, entry, placement);
  if (marks == 0 && !replaces) return;
  const ControllerCore::Hold hold(controller_);
  if (marks != 0) note_arrival(*job, placement.first);
  if (replaces && policy == Policy::restart) restart(*job, *entry);
}

void LaneCore::enqueue_in_place_of_others(JobCore& job, KeyEntry* entry, Placement placement) {
  const bool replaces = entry != nullptr && placement.policy >= Policy::replace;
  const auto replaced = replaces ? replaceable_in(*entry) : Vector<Ref<JobCore>>();
  const Ref<JobCore> victim(replaced.empty() ? queue_.find_victim(placement.priority) : nullptr);
  if (replaced.empty() && !victim) return turn_away(job);

  const RetryGuard guard;
  join(job, entry, placement);
  // No user code may see the queue over its capacity.
  if (victim) take_out(*victim, false);
  const ControllerCore::Hold hold(controller_);
  if (marks != 0) note_arrival(job, placement.first);
  if (victim) {
    trace(loop(), [&] { return "remove " + victim->name() + ": to make room for " + job.name(); });
    victim->cancel(cancelled_for<FullCancelReason>(job.where, Started::no));
  }
  for (const Ref<JobCore>& old : replaced) {
    remove(*old, cancelled_for<ReplacedCancelReason>(job.where, Started::no), Force::no);
  }
  if (replaces && placement.policy == Policy::restart) restart(job, *entry);
}

SOLO_INLINE void LaneCore::join(JobCore& job, KeyEntry* entry, Placement placement) {
  prepare(job, entry, placement);
  if (placement.policy == Policy::droppable) job.is_shared_only = true;
  insert(job, placement.first);
  if (auto* const limits = find<Cancellation>(job)) limits->begin_deadline();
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

void LaneCore::drop_duplicate(Ref<JobCore>& job, JobCore& match, int priority) {
  if (!same_type(match.result_type(), job->result_type())) {
    throw ArgumentError(job->name() + " gives " + full_name(job->result_type()) +
                        ", but the job that has its key gives " + full_name(match.result_type()) +
                        ": give them different keys");
  }
  const RetryGuard guard;
  Ref<JobCore> shared(match);
  if (holds(match) && priority > priority_of(match)) set_priority(match, priority);
  match.is_shared_only = job->is_shared_only = true;
  const Ref<JobCore> newcomer = std::exchange(job, std::move(shared));
  trace(loop(), [&] {
    const std::string line = "enqueue " + newcomer->name() + ": duplicate of " + match.name();
    if (match.is_running()) {
      return line + ", which is running: if awaited from inside " + match.name() +
             ", it waits for itself";
    }
    const std::string wait = wait_text(match);
    return wait.empty() ? line : line + ", which is queued" + wait;
  });
  newcomer->cancel(cancelled_for<DuplicateCancelReason>(newcomer->where, Started::no));
}

SOLO_INLINE void LaneCore::prepare(JobCore& job, KeyEntry* entry, Placement placement) {
  if (queue_.sets_aside(placement.priority, placement.first)) {
    need_ticket(job);
    queue_.prepare(placement.priority);
  }
  Ticket* const ticket = ticket_of(job);
  if (ticket == nullptr) return;
  if (ticket->key.has_value()) {
    if (entry == nullptr) entry = &keys_.add(ticket->key);
    try {
      entry->queued.prepare(placement.priority);
    } catch (...) {
      keys_.prune(*entry);
      throw;
    }
    ticket->entry = entry;
  }
  ticket->priority = placement.priority;
}

SOLO_INLINE void LaneCore::insert(JobCore& job, bool first) noexcept {
  job.enter_queue();
  queue_.insert(job, first);
  if (Ticket* const ticket = ticket_of(job); ticket != nullptr) {
    if (KeyEntry* const entry = ticket->entry) {
      entry->queued.insert(*ticket, first);
      if (job.is_cancellable) ++entry->cancellable_queued;
    }
    if (ticket->is_timed) ticket->on_queued();
  }
  // The job whose start rules are running stays ahead of one that they enqueue with `first`.
  if (first && being_vetted_ != nullptr && being_vetted_->label && holds(*being_vetted_)) {
    move(*ticket_of(*being_vetted_), priority_of(*being_vetted_), true);
  }
  if (has_free_place()) controller_.wake();
}

void LaneCore::note_arrival(JobCore& job, bool first) noexcept {
  trace(
      loop(),
      [this, &job, first] {
        const int priority = priority_of(job);
        return "enqueue " + job.name() + (first ? " first" : "") +
               (priority != 0 ? " at priority " + std::to_string(priority) : "") + wait_text(job);
      },
      [&job](Probe& probe) { probe.on_queued(job); });
  controller_.tell_enqueue(job);
}

std::string LaneCore::wait_text(const JobCore& queued) const {
  if (!is_pool) {
    if (has_free_place()) return "";
    const std::string running = roots.newest()->name();
    return " while " + running + " is running: it starts after " + running + " ends";
  }
  const KeyEntry* const entry = queued.label ? ticket_of(queued)->entry : nullptr;
  if (entry != nullptr && entry->running != nullptr) {
    return ": it waits for its key, which " + entry->running->job.name() + " holds";
  }
  if (entry != nullptr && &entry->queued.front()->job != &queued) {
    return ": it waits for its key, behind " + entry->queued.front()->job.name();
  }
  const std::uint32_t ahead = places_promised_before(queued);
  if (running_ + ahead < concurrency) return "";
  return ": it waits for a place, with " + std::to_string(running_) + " running" +
         (ahead != 0 ? " and " + std::to_string(ahead) + " about to start" : "");
}

std::uint32_t LaneCore::places_promised_before(const JobCore& queued) const noexcept {
  std::uint32_t promised = 0;
  if (running_ + queue_.size() <= concurrency) return promised;
  for (const JobCore* job = queue_.before(queued);
       job != nullptr && running_ + promised < concurrency; job = queue_.before(*job)) {
    if (queue_.is_blocked_up_to(*job)) break;
    if (!job->label || can_start(*ticket_of(*job))) ++promised;
  }
  return promised;
}

void LaneCore::set_priority(JobCore& job, int priority) {
  Ticket& ticket = need_ticket(job);
  queue_.prepare(priority);
  if (ticket.entry != nullptr) ticket.entry->queued.prepare(priority);
  move(ticket, priority, false);
  ticket.on_reranked();
  trace(loop(), [&] { return "move " + job.name() + " to priority " + std::to_string(priority); });
}

void LaneCore::move(Ticket& ticket, int priority, bool first) noexcept {
  KeyEntry* const entry = ticket.entry;
  queue_.remove(ticket.job);
  if (entry != nullptr) entry->queued.remove(ticket);
  ticket.priority = priority;
  queue_.insert(ticket.job, first);
  if (entry == nullptr) return;
  entry->queued.insert(ticket, first);
  review_key(*entry);
}

void LaneCore::restart(const JobCore& newcomer, const KeyEntry& entry) noexcept {
  // The entry lasts for as long as the newcomer is queued.
  if (!holds(newcomer) || entry.running == nullptr) return;
  JobCore& running = entry.running->job;
  if (running.is_cancelled() || running.is_finished()) return;
  trace(loop(), [&] {
    if (!running.is_cancellable)
      return "restart: " + running.name() + " refuses, and runs to its end";
    if (is_in_section(running)) return "restart: " + running.name() + " holds the request back";
    return "restart: cancel " + running.name();
  });
  running.cancel(cancelled_for<ReplacedCancelReason>(newcomer.where));
}

}  // namespace solo::detail
