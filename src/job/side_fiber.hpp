#pragma once

#include "solo/job/detail/job_core.hpp"
#include "solo/job/task.hpp"

namespace solo::detail {

/// Work beside a job, which no cancellation reaches: an abandonable action, unattended work or a
/// late release. It holds a loan of the job, and deletes itself when it ends.
class SideFiber : public Fiber, public Resident, public Pooled, Pinned {
 public:
  /// Runs it up to its first suspension.
  void start() noexcept;
  /// For the loop's destruction: ends it within the call.
  void abort() noexcept;
  /// For one that has ended: destroys it with any frames that it has left, and returns its loan.
  void dispose() noexcept;

  JobCore& job() noexcept final { return *owner_; }
  void cover(std::exception_ptr error) noexcept final;

 protected:
  SideFiber(JobCore& owner, bool borrows_frames);
  virtual ~SideFiber() = default;

  /// What to run. It may throw, or give an empty task.
  virtual Task<> work() = 0;
  virtual void end(const std::exception_ptr& error, bool is_cut_short) noexcept = 0;

 private:
  void run() noexcept final;
  void evict() noexcept final { sever(); }
  void end_if_over(std::exception_ptr error) noexcept;

  Ref<JobCore> owner_;
  bool borrows_frames_;
};

}  // namespace solo::detail
