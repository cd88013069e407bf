#pragma once

#include <cstddef>

#include "solo/controller/detail/ticket.hpp"

namespace solo::detail {

/// The order of a lane's queued jobs, and the search for the earliest that can start.
///
/// A job that cannot start when its turn comes is set aside as overtaken, and is not looked at
/// again until `reconsider`, so a start costs the same however many are blocked. The overtaken jobs
/// come before all others in the queue's order.
class JobQueue {
 public:
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  bool has_overtaken() const noexcept { return !overtaken_.empty(); }

  JobCore* front() const noexcept { return has_overtaken() ? overtaken_.front() : fresh_.front(); }
  JobCore* back() const noexcept { return fresh_.empty() ? overtaken_.back() : fresh_.back(); }
  JobCore* after(const JobCore& job) const noexcept {
    if (!is_overtaken(job)) return fresh_.after(job);
    return &job == overtaken_.back() ? fresh_.front() : overtaken_.after(job);
  }
  JobCore* before(const JobCore& job) const noexcept {
    if (is_overtaken(job)) return overtaken_.before(job);
    return &job == fresh_.front() ? overtaken_.back() : fresh_.before(job);
  }

  void push_back(JobCore& job) noexcept {
    ++size_;
    fresh_.push_back(job);
  }
  /// If any job is overtaken, this one must have ticket.
  void push_front(JobCore& job) noexcept {
    ++size_;
    if (!has_overtaken()) return fresh_.push_front(job);
    Ticket& ticket = *ticket_of(job);
    ticket.rank = ticket_of(*overtaken_.front())->rank - 1;
    ticket.is_overtaken = true;
    overtaken_.push_front(job);
    candidates_.push(ticket);
  }
  void remove(JobCore& job) noexcept {
    --size_;
    job.unlink();
    if (!is_overtaken(job)) return;
    ticket_of(job)->is_overtaken = false;
    candidates_.remove(*ticket_of(job));
  }

  /// What was blocking the job may have gone.
  void reconsider(Ticket& ticket) noexcept {
    if (ticket.is_overtaken && !ticket.is_in_heap()) candidates_.push(ticket);
  }

  /// The earliest job that has no ticket, or whose ticket `can_start`. It stays in the queue.
  template <class F>
  JobCore* find_startable(F can_start) noexcept {
    while (candidates_.top() != nullptr) {
      auto& ticket = static_cast<Ticket&>(*candidates_.top());
      if (can_start(ticket)) return &ticket.job;
      candidates_.remove(ticket);
    }
    while (JobCore* job = fresh_.front()) {
      Ticket* const ticket = ticket_of(*job);
      if (ticket == nullptr || can_start(*ticket)) return job;
      ticket->rank = has_overtaken() ? ticket_of(*overtaken_.back())->rank + 1 : 0;
      ticket->is_overtaken = true;
      overtaken_.push_back(*fresh_.pop_front());
    }
    return nullptr;
  }

 private:
  static bool is_overtaken(const JobCore& job) noexcept {
    return job.label && ticket_of(job)->is_overtaken;
  }

  List<JobCore, Work> overtaken_;
  List<JobCore, Work> fresh_;
  /// The overtaken jobs that may be able to start now.
  Heap candidates_;
  std::size_t size_ = 0;
};

}  // namespace solo::detail
