#pragma once

#include <memory>

#include "job/callbacks.hpp"

namespace solo::detail {

/// The part of a job that holds those who hear of it from outside.
class Listeners : public Pooled, Pinned {
 public:
  explicit Listeners(JobCore& job) noexcept : job_(job) {}

  void set_observer(std::shared_ptr<JobObserver> observer) noexcept {
    observer_ = std::move(observer);
  }
  std::shared_ptr<JobObserver> observer() const noexcept {
    return observer_ ? observer_ : former_observer_.lock();
  }
  void tell_start() const noexcept;
  /// A job that is over does not keep its observer alive.
  void retire() noexcept;

  Callbacks of_cancellation;
  Callbacks of_end;

 private:
  JobCore& job_;
  std::shared_ptr<JobObserver> observer_;
  std::weak_ptr<JobObserver> former_observer_;
};

/// Null if it has none.
std::shared_ptr<JobObserver> observer_of(const JobCore& job) noexcept;

/// Tells the body's callbacks and then the listeners that the job is cancelled.
void tell_cancellation(JobCore& job) noexcept;
/// Tells the observer and then the listeners that the job has finished.
void tell_end(JobCore& job) noexcept;

}  // namespace solo::detail
