#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <unordered_map>

#include "solo/job/detail/job_core.hpp"

namespace solo::detail {

class ChildValue;

class Deadline final : public Timer {
 public:
  explicit Deadline(JobCore& job) noexcept : job_(job) {}
  void expire() noexcept override;

  /// Zero is none.
  Duration limit{};

 private:
  JobCore& job_;
};

/// Requests to cancel that `uncancellable` sections hold back.
struct HeldRequests : Pooled {
  Cancelled first;
  /// The next that is not the deadline's, in case `first` is and gets withdrawn.
  std::optional<Cancelled> runner_up;
  bool first_is_expiry = false;
};

/// The values that a job owns through releases.
struct OwnedValues : Pooled {
  using Entry = std::pair<const void* const, Registration*>;
  std::unordered_map<const void*, Registration*, std::hash<const void*>, std::equal_to<>,
                     PoolAllocator<Entry>>
      by_address;
  /// The one that the body returned, which moves to the outcome if that is `Done`.
  Ref<Registration> returned;
  /// The latest ones that were moved out, since the body may still hold references to them.
  Vector<Ref<Registration>> emptied;
};

/// Shared by the jobs that carry one failure, so that only one of them answers for it.
struct AnswerToken final : Counted {
  bool is_answered = false;
};

/// The parts of a job that most jobs do without. Its link is in the source's `followers`.
struct Extras : StackLink<Extras>, Pooled, Pinned {
  explicit Extras(JobCore& owner) noexcept : job(owner), deadline(owner) {}
  ~Extras();

  /// Drops every callback and object.
  void drop_registrations() noexcept;
  std::shared_ptr<JobObserver> find_observer() const noexcept {
    return observer ? observer : former_observer.lock();
  }

  /// Whether the caller is the job's unattended work, and not something in a loop nested in that.
  bool is_unattended() const noexcept { return unattended_level == job.loop->batch_level(); }

  JobCore& job;

  Stack<Registration> on_cancel;
  Stack<Registration> when_cancelled;
  Stack<Registration> when_finished;
  std::stop_source stop_source{std::nostopstate};
  std::unique_ptr<HeldRequests> held;
  Deadline deadline;

  Stack<Registration> cleanups;
  /// Discards passed over while the job was heading for `Done`, the oldest on top.
  Stack<Registration> skipped;
  Stack<Registration> kept;
  Ref<Registration> running_cleanup;
  std::unique_ptr<OwnedValues> values;
  /// For the layer above: the states that the job's references may point into.
  Ref<Counted> kept_states;
  /// The parent's release of this job's value, unless a discard of this job's has run.
  ChildValue* receiver = nullptr;

  /// Work beside the job: all of it, that which may use its frames, and the late releases that
  /// its cleanup waits for.
  std::uint32_t loans = 0;
  std::uint32_t frame_loans = 0;
  std::uint32_t late_releases = 0;
  /// While unattended work is running, the loop's `batch_level`; otherwise zero.
  std::uint32_t unattended_level = 0;
  /// The top of a stopped body's frames, while they are on loan.
  Frame* parked = nullptr;
  /// The former parent, which lends to this job's loans.
  JobCore* lender = nullptr;
  bool lender_keeps_frames = false;

  bool has_continuation = false;
  bool has_shared_handles = false;
  /// Until it has finished the source owns itself, or else is cancelled when it is dropped.
  JobCore* source = nullptr;
  Ref<JobCore> finished_source;
  Stack<Extras> followers;
  /// The controller's scope at the head of the chain, which a continuation may have captured.
  Ref<Scope> pinned_scope;

  std::shared_ptr<JobObserver> observer;
  /// A job that is over does not keep its observer alive.
  std::weak_ptr<JobObserver> former_observer;
  Callback<bool(const Failed&)> is_expected_error;
  Ref<AnswerToken> answer_token;
  std::optional<Failed> rethrown;
};

/// Keeps a job from taking its next step while user code runs, which may spin a nested event loop.
class JobCore::Busy : Pinned {
 public:
  explicit Busy(JobCore& job) noexcept : job_(job) { enter(job); }
  SOLO_INLINE ~Busy() { leave(job_); }

  static void enter(JobCore& job) noexcept { ++job.busy_; }
  static void leave(JobCore& job) noexcept {
    if (--job.busy_ == 0 && SOLO_RARELY(job.stalled_)) job.resume_stalled();
  }

 private:
  JobCore& job_;
};

/// Destroys a stack of frames, innermost first.
void destroy_frames(Frame* top) noexcept;

}  // namespace solo::detail
