#pragma once

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

/// Work beside a job, which no cancellation reaches: an abandonable action, unattended work or a
/// late release. It holds a loan of the job, and deletes itself when it ends.
class SideFiber : public Fiber, public Resident, public Pooled, Pinned {
 public:
  /// Runs it up to its first suspension.
  void start() noexcept;
  /// For the loop's destruction: ends it within the call.
  void abort() noexcept;

  JobCore& job() noexcept final { return *owner_; }
  void cover(std::exception_ptr error) noexcept final { owner_->report_unawaited(error); }

 protected:
  SideFiber(JobCore& owner, bool borrows_frames);
  virtual ~SideFiber() = default;

  /// What to run. It may throw, or give an empty task.
  virtual Task<> work() = 0;
  virtual void end(const std::exception_ptr& error, bool is_cut_short) noexcept = 0;

  /// While it runs, the job's context refuses to start children.
  bool is_unattended_ = false;

 private:
  void run() noexcept final;
  void evict() noexcept final { sever(); }
  template <class F>
  void step(F advance) noexcept;

  Ref<JobCore> owner_;
  bool borrows_frames_;
};

/// Says that the destruction of the loop has cut a cleanup or a release short.
void report_cut_short(JobCore& job) noexcept;

}  // namespace solo::detail
