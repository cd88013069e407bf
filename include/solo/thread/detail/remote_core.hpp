#pragma once

#include <atomic>
#include <optional>

#include "solo/job/any_job.hpp"
#include "solo/job/detail/beacon.hpp"
#include "solo/thread/detail/anchor.hpp"

namespace solo::detail {

class UnreadFailure;

/// What is behind a `RemoteJob`. It is lit once it has a copy of the job's outcome.
class RemoteCore : public Beacon, Waiter {
 public:
  RemoteCore() noexcept;
  ~RemoteCore() override;

  const char* what() const noexcept final { return "a remote job"; }

  // On the loop's thread, one of them once.
  /// Ends as the job does. Throws if nobody has started it.
  void follow(Ref<JobCore> job);
  /// Ends `Done` when the job ends.
  void follow_end(Ref<JobCore> job) noexcept;
  void fail(LoopCore& loop, const Failed& failure, JobCore* job) noexcept;

  // From any thread.
  virtual void end_cancelled(const Cancelled& cancellation) noexcept = 0;
  void cancel(LoopCore& loop, const Cancelled& request);
  /// Once lit: somebody has the outcome.
  void mark_read() noexcept;

 protected:
  /// Copies the value of a job that is `Done`, or of none. It may throw.
  virtual void store_value(JobCore* job) = 0;
  virtual void store_failure(const Failed& failure) noexcept = 0;

 private:
  class CancelMessage;

  void attach(Ref<JobCore> job) noexcept;
  void job_finished() noexcept final;

  /// Until its end, and only for the loop's thread.
  Ref<JobCore> job_;
  Ref<UnreadFailure> unread_;
  bool is_only_end_ = false;
};

template <class T>
class TypedRemote : public RemoteCore {
 public:
  /// Once lit. A value that cannot be copied goes to the first reader.
  Outcome<T> read() {
    mark_read();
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
