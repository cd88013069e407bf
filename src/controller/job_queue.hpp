#pragma once

#include <cstddef>

#include "solo/controller/detail/terms.hpp"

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
  bool has_overtaken() const noexcept { return SOLO_RARELY(!overtaken_.empty()); }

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
  /// If any job is overtaken, this one must have terms.
  void push_front(JobCore& job) noexcept {
    ++size_;
    if (!has_overtaken()) return fresh_.push_front(job);
    Terms& terms = *terms_of(job);
    terms.rank = terms_of(*overtaken_.front())->rank - 1;
    terms.is_overtaken = true;
    overtaken_.push_front(job);
    candidates_.push(terms);
  }
  void remove(JobCore& job) noexcept {
    --size_;
    job.unlink();
    if (!is_overtaken(job)) return;
    terms_of(job)->is_overtaken = false;
    candidates_.remove(*terms_of(job));
  }

  /// What was blocking the job may have gone.
  void reconsider(Terms& terms) noexcept {
    if (terms.is_overtaken && !terms.is_in_heap()) candidates_.push(terms);
  }

  /// The earliest job that has no terms, or whose terms `can_start`. It stays in the queue.
  template <class F>
  JobCore* find_startable(F can_start) noexcept {
    while (SOLO_RARELY(candidates_.top() != nullptr)) {
      auto& terms = static_cast<Terms&>(*candidates_.top());
      if (can_start(terms)) return &terms.job;
      candidates_.remove(terms);
    }
    while (JobCore* job = fresh_.front()) {
      Terms* const terms = terms_of(*job);
      if (!SOLO_RARELY(terms != nullptr) || can_start(*terms)) return job;
      terms->rank = has_overtaken() ? terms_of(*overtaken_.back())->rank + 1 : 0;
      terms->is_overtaken = true;
      overtaken_.push_back(*fresh_.pop_front());
    }
    return nullptr;
  }

 private:
  static bool is_overtaken(const JobCore& job) noexcept {
    return SOLO_RARELY(job.traits) && terms_of(job)->is_overtaken;
  }

  List<JobCore, Work> overtaken_;
  List<JobCore, Work> fresh_;
  /// The overtaken jobs that may be able to start now.
  Heap candidates_;
  std::size_t size_ = 0;
};

}  // namespace solo::detail
