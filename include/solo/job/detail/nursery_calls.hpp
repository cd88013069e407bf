#pragma once

#include <cstddef>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/branches.hpp"
#include "solo/job/detail/job_wait.hpp"

// What `Nursery` asks of the engine. A nursery is a job, whose body is the block.

namespace solo::detail {

/// Makes `block` a nursery, for which the context of `owner` stands while it runs. Awaiting the
/// result starts it as a child of the awaiting job.
SOLO_API Task<> open_nursery(JobCore& owner, Ref<JobCore> block, std::size_t limit);
/// The body of that job, given what the user's callable has returned.
SOLO_API Task<> run_block(JobCore& block, Task<> task);
/// A `Nursery` has been made at that address.
SOLO_API void note_handle(JobCore& block, const void* handle) noexcept;

SOLO_API void require_open(const JobCore& block);
SOLO_API void start_in_nursery(JobCore& block, JobCore& child);
SOLO_API void cancel_nursery(JobCore& block, const Cancelled& request) noexcept;

/// The wait for a child to get its place in a nursery.
class SOLO_API PlaceWait : public Wait, public Waiter {
 public:
  bool start() noexcept;

  const char* what() const noexcept final { return "room in a nursery"; }
  void interrupt() noexcept final {
    unstack();
    complete();
  }
  bool has_result() const noexcept final { return child_->phase() != Phase::created; }
  void forgo() noexcept final;
  void job_finished() noexcept final { complete(); }

 protected:
  explicit PlaceWait(Ref<JobCore> child) noexcept : child_(std::move(child)) {}
  ~PlaceWait() = default;

  Ref<JobCore> child_;
};

/// `require` throws unless a child of the job can have that context. A layer above specialises it.
template <class Context>
struct ContextCheck {
  static void require(const JobCore& /*parent*/) noexcept {}
};

}  // namespace solo::detail
