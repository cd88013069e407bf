#include "controller/job_queue.hpp"

#include <cstdint>
#include <limits>

#include "controller/lane_core.hpp"

namespace solo::detail {
namespace {

/// Whether a job aside, or the end of them, comes after the plain list.
bool is_low(const JobCore* job) noexcept { return job == nullptr || priority_of(*job) < 0; }

Ticket* ticket_if_equal(const JobCore* job, int priority) noexcept {
  return job != nullptr && priority_of(*job) == priority ? ticket_of(*job) : nullptr;
}

void mark_stretch(Ticket& first, Ticket& last) noexcept {
  first.far_end = &last;
  last.far_end = &first;
  first.begins_stretch = true;
  last.ends_stretch = true;
}

/// Unmarks the stretch that this is an end of, and returns its other end. A job in none is its own.
Ticket& unmark_stretch(Ticket& end) noexcept {
  if (!end.begins_stretch && !end.ends_stretch) return end;
  Ticket& other = *end.far_end;
  for (Ticket* const ticket : {&end, &other}) {
    ticket->threw_at = 0;
    ticket->begins_stretch = ticket->ends_stretch = false;
  }
  return other;
}

}  // namespace

JobCore* JobQueue::front() const noexcept {
  return is_low(aside_.front()) && !plain_.empty() ? plain_.front() : aside_.front();
}

JobCore* JobQueue::back() const noexcept { return last_at_least(std::numeric_limits<int>::min()); }

JobCore* JobQueue::last_at_least(int priority) const noexcept {
  JobCore* const last = aside_.last_at_least(priority);
  const bool is_past_plain = last != nullptr && is_low(last);
  return priority > 0 || is_past_plain || plain_.empty() ? last : plain_.back();
}

JobCore* JobQueue::after(const JobCore& job) const noexcept {
  if (is_aside(job)) {
    JobCore* const next = aside_.after(job);
    return !is_low(&job) && is_low(next) && !plain_.empty() ? plain_.front() : next;
  }
  if (&job != plain_.back()) return plain_.after(job);
  const JobCore* const ahead = aside_.last_at_least(0);
  return ahead != nullptr ? aside_.after(*ahead) : aside_.front();
}

JobCore* JobQueue::before(const JobCore& job) const noexcept {
  if (!is_aside(job)) return &job == plain_.front() ? aside_.last_at_least(0) : plain_.before(job);
  JobCore* const previous = aside_.before(job);
  const bool is_first_low = is_low(&job) && (previous == nullptr || !is_low(previous));
  return is_first_low && !plain_.empty() ? plain_.back() : previous;
}

// The heap's order is the list's: by priority, and among equals by a number next to a neighbour's.
void JobQueue::set_aside(JobCore& job, bool first) noexcept {
  Ticket& ticket = *ticket_of(job);
  aside_.insert(job, first);
  ticket.is_aside = true;
  ticket.rank = -std::int64_t{ticket.priority};
  ticket.sequence = std::numeric_limits<std::uint64_t>::max() / 2;
  const JobCore* const neighbour = first ? aside_.after(job) : aside_.before(job);
  if (const Ticket* const equal = ticket_if_equal(neighbour, ticket.priority)) {
    ticket.sequence = first ? equal->sequence - 1 : equal->sequence + 1;
  }
}

void JobQueue::remove_aside(JobCore& job) noexcept {
  aside_.remove(job);
  ticket_of(job)->is_aside = false;
  candidates_.remove(*ticket_of(job));
}

// The search marks the ends of each stretch of jobs that it must spare, and next time jumps it. A
// stretch has one priority, and jobs join only at the ends of a priority, so none is ever split.
JobCore* JobQueue::find_victim(int priority) {
  Ticket* passed = nullptr;
  for (JobCore* job = back(); job != nullptr && priority_of(*job) < priority;) {
    if (job->is_cancellable) return job;
    Ticket* last = &need_ticket(*job);
    Ticket& first = unmark_stretch(*last);
    if (passed != nullptr && passed->priority == first.priority) last = &unmark_stretch(*passed);
    mark_stretch(first, *last);
    passed = &first;
    job = before(first.job);
  }
  return nullptr;
}

void JobQueue::leave_stretch(JobCore& job) noexcept {
  Ticket& end = *ticket_of(job);
  const bool is_last = end.ends_stretch;
  Ticket& other = unmark_stretch(end);
  if (&other == &end) return;
  is_last ? mark_stretch(other, *ticket_of(*before(job)))
          : mark_stretch(*ticket_of(*after(job)), other);
}

}  // namespace solo::detail
