#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "controller/ranked_list.hpp"
#include "solo/controller/detail/ticket.hpp"

namespace solo::detail {

/// The order of a lane's queued jobs, and the search for the earliest that can start.
///
/// Most jobs pass through a plain list, and need no ticket. A job is set aside if it has a
/// priority, or cannot start when its turn comes. One that cannot start is not looked at again
/// until `reconsider`, so a start costs the same however many are blocked. In the queue's order the
/// plain list comes after the jobs aside of priority 0 or more, and before the others.
class JobQueue {
 public:
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  bool is_full() const noexcept { return size_ >= capacity_; }
  void set_capacity(std::size_t capacity) noexcept {
    capacity_ = static_cast<std::uint32_t>(std::min<std::size_t>(capacity, no_limit));
  }

  JobCore* front() const noexcept;
  JobCore* back() const noexcept;
  JobCore* after(const JobCore& job) const noexcept;
  JobCore* before(const JobCore& job) const noexcept;
  /// The job behind which a new one of this priority would stand, or null.
  JobCore* last_at_least(int priority) const noexcept;

  /// Whether a job placed like this is set aside, for which it needs a ticket and `prepare`.
  bool sets_aside(int priority, bool first) const noexcept {
    return priority != 0 || (first && !aside_.empty());
  }
  void prepare(int priority) { aside_.prepare(priority); }

  /// For a job of priority 0.
  void push_back(JobCore& job) noexcept {
    ++size_;
    plain_.push_back(job);
  }
  /// At the tail of its priority, or with `first` at the head of it.
  void insert(JobCore& job, bool first) noexcept {
    ++size_;
    if (!sets_aside(priority_of(job), first)) {
      return first ? plain_.push_front(job) : plain_.push_back(job);
    }
    set_aside(job, first);
    candidates_.push(*ticket_of(job));
  }
  void remove(JobCore& job) noexcept {
    --size_;
    job.label ? remove_with_ticket(job) : job.unlink();
  }

  /// What was blocking the job may have gone.
  void reconsider(Ticket& ticket) noexcept {
    if (ticket.is_aside && !ticket.is_in_heap()) candidates_.push(ticket);
  }

  /// Whether this job and all before it are known to be unable to start.
  bool is_blocked_up_to(const JobCore& job) const noexcept {
    return candidates_.top() == nullptr && is_aside(job) && priority_of(job) >= 0;
  }

  /// The earliest job that has no ticket, or whose ticket `can_start`. It stays in the queue.
  template <class F>
  JobCore* find_startable(F can_start) noexcept {
    if (aside_.empty() && !plain_.empty() && !plain_.front()->label) return plain_.front();
    for (;;) {
      auto* const candidate = static_cast<Ticket*>(candidates_.top());
      if (candidate != nullptr && (candidate->priority >= 0 || plain_.empty())) {
        if (can_start(*candidate)) return &candidate->job;
        candidates_.remove(*candidate);
        continue;
      }
      JobCore* const job = plain_.front();
      if (job == nullptr || !job->label || can_start(*ticket_of(*job))) return job;
      set_aside(*plain_.pop_front(), false);
    }
  }

  /// The last cancellable job whose priority is below this one, or null.
  JobCore* find_victim(int priority);

 private:
  static constexpr std::uint32_t no_limit = std::numeric_limits<std::uint32_t>::max();

  static bool is_aside(const JobCore& job) noexcept {
    return job.label && ticket_of(job)->is_aside;
  }
  void set_aside(JobCore& job, bool first) noexcept;
  void remove_with_ticket(JobCore& job) noexcept {
    const Ticket& ticket = *ticket_of(job);
    if (ticket.begins_stretch || ticket.ends_stretch) leave_stretch(job);
    ticket.is_aside ? remove_aside(job) : job.unlink();
  }
  void remove_aside(JobCore& job) noexcept;
  void leave_stretch(JobCore& job) noexcept;

  RankedList<JobCore, Work> aside_;
  List<JobCore, Work> plain_;
  /// The jobs aside that may be able to start now.
  Heap candidates_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = no_limit;
};

}  // namespace solo::detail
