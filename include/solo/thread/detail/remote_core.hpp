#pragma once

#include <atomic>
#include <optional>

#include "solo/export.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/beacon.hpp"
#include "solo/thread/detail/anchor.hpp"

namespace solo::detail {

/// What is behind a `RemoteJob`. It is lit once it has a copy of the job's outcome. The job holds
/// no count of it, so it leaves the job as soon as its last handle has gone.
class SOLO_API RemoteCore : public Beacon, Waiter, Message {
 public:
  ~RemoteCore() override {
    if (unread_ && is_read_) settle_failure();
  }

  const char* what() const noexcept final { return "a remote job"; }

  // On the loop's thread, one of them once, by a caller who holds a count.
  /// Ends as the job does.
  void follow(Ref<JobCore> job) noexcept;
  /// Ends `Done` when the job ends.
  void follow_end(Ref<JobCore> job) noexcept;
  void fail(LoopCore& loop, const Failed& failure, JobCore* job) noexcept;

  // From any thread.
  virtual void end_cancelled(const Cancelled& cancellation) noexcept = 0;
  void cancel(LoopCore& loop, const Cancelled& request);
  /// Somebody has the outcome, or is going to get it.
  void mark_read() noexcept;

 protected:
  /// Copies the value of a job that is `Done`, or of none. It may throw.
  virtual void store_value(JobCore* job) = 0;
  virtual void store_failure(const Failed& failure) noexcept = 0;

 private:
  class CancelMessage;
  /// While it is tied to a job, only the loop may delete it.
  enum class Tie : std::uint8_t { none, tied, tied_and_dropped };

  void attach(Ref<JobCore> job) noexcept;
  void job_finished() noexcept final;
  void end_as(JobCore& job) noexcept;
  void settle_failure() noexcept;
  void destroy() const noexcept final {
    if (tie_.load(std::memory_order_acquire) == Tie::none) return delete this;
    const_cast<RemoteCore&>(*this).leave_job();
  }
  void leave_job() noexcept;
  /// The news that its last handle has gone.
  void deliver() noexcept final;
  void discard() noexcept final;

  /// Until its end, and only for the loop's thread.
  Ref<JobCore> job_;
  Ref<LoopCore> loop_of_job_;
  /// An `UnreadFailure`.
  Ref<Anchor> unread_;
  std::atomic<Tie> tie_ = Tie::none;
  std::atomic<bool> is_read_ = false;
  std::atomic<bool> is_cancelling_ = false;
  bool is_dropped_in_finish_ = false;
  bool is_only_end_ = false;
};

[[noreturn]] SOLO_API void throw_unstarted(const JobCore& job);

inline void require_followable(const JobCore& job) {
  if (job.phase() == Phase::created) throw_unstarted(job);
}

template <class T>
class TypedRemote : public RemoteCore {
 public:
  /// Once lit. A value that cannot be copied goes to the first reader.
  Outcome<T> read() {
    mark_read();
    return copy_outcome();
  }
  /// The same for one who only passes it on.
  Outcome<T> copy_outcome() {
    if constexpr (!Copyable<T>) {
      if (outcome_->is_done()) {
        if (is_taken_.exchange(true)) {
          throw_state_error("this job's result cannot be copied, and has already been taken");
        }
        return Done<T>{outcome_->take()};
      }
    }
    return *outcome_;
  }

  void end_cancelled(const Cancelled& cancellation) noexcept final {
    outcome_.emplace(cancellation);
    light();
  }

 protected:
  void store_value([[maybe_unused]] JobCore* job) final {
    if constexpr (std::is_void_v<T>) {
      outcome_.emplace(Done<>());
    } else {
      outcome_.emplace(Done<T>{static_cast<TypedJob<T>*>(job)->take_value()});
    }
  }
  void store_failure(const Failed& failure) noexcept final { outcome_.emplace(failure); }

  std::optional<Outcome<T>> outcome_;

 private:
  std::atomic<bool> is_taken_ = false;
};

}  // namespace solo::detail
