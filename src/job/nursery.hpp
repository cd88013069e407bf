#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>

#include "job/places.hpp"
#include "solo/job/task.hpp"

namespace solo::detail {

class NurseryWait;

/// The part of a job whose body is the block of a nursery. The first failure is kept here, and
/// cancels that job, which is what stops the block and the children.
class NurseryCore : public Pooled, Pinned {
 public:
  explicit NurseryCore(JobCore& block) noexcept : block_(block) {}

  /// Takes the failure that `job` has just had, if it is the first of a nursery.
  static void offer_failure(JobCore& job) noexcept;
  /// The same for an error that no job carries. One that is not the first is reported.
  void fail(const std::exception_ptr& error) noexcept;
  void cancel(const Cancelled& request) noexcept;
  void start(JobCore& child);

  /// Whether children are still to start.
  bool has_line() const noexcept { return places && places->has_line(); }
  /// No abandoned action has the frames of the block on loan any more.
  void frames_are_back() const noexcept;
  void retire() noexcept;

  /// The job whose context stands for the block.
  const JobCore* owner = nullptr;
  /// Null if there is no limit.
  std::unique_ptr<Places> places;
  /// That of the block before it begins, and once it has ended, for the sake of its parameter.
  OwnedFrame frame;
  /// The latest `Nursery` to be made, and the one that is that parameter.
  const void* latest_handle = nullptr;
  const void* parameter = nullptr;

 private:
  friend class NurseryWait;

  bool takes_failure() const noexcept { return awaiter_ != nullptr && !failure_; }
  void stop_for(const Failed& failure, const JobCore& culprit) noexcept;

  JobCore& block_;
  NurseryWait* awaiter_ = nullptr;
  std::optional<Failed> failure_;
  /// The fibers whose frames the children may refer to, if the loop's destruction has cut them off.
  Vector<Ref<Counted>> lenders_;
  bool needs_answer_ = true;
  bool was_cancelled_by_handle_ = false;
};

}  // namespace solo::detail
