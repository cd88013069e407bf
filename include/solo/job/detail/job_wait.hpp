#pragma once

#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/handle_ref.hpp"
#include "solo/job/detail/job_calls.hpp"
#include "solo/job/detail/typed_job.hpp"

namespace solo::detail {

/// Throws `Deadlock` if `target` cannot end while `waiter` waits for it.
SOLO_API void refuse_deadlock(Fiber& waiter, JobCore& target);

/// Throws unless `waiter` may wait for a job that has not finished.
SOLO_API void vet_wait(Fiber& waiter, JobCore& target);
/// The error or the cancellation of a finished job, on its way into `catcher`.
SOLO_API std::exception_ptr error_of(const JobCore& job, Fiber& catcher);

/// A wait for the end of a job. Cancelling the waiter does not cancel that job.
class SOLO_API JobWait : public Wait, protected Waiter {
 public:
  void vet() {
    if (!job_->is_finished()) vet_unfinished();
  }
  bool start() noexcept {
    if (job_->is_finished()) return false;
    add_waiter(*job_, *this);
    return true;
  }

  const char* what() const noexcept override { return "a job"; }
  JobCore* awaited() const noexcept override { return is_stacked() ? job_.get() : nullptr; }
  void interrupt() noexcept override {
    unstack();
    complete();
  }
  bool has_result() const noexcept override { return job_->is_finished(); }
  void forgo() noexcept override {
    if (observes_) remove_reader(*job_);
  }

 protected:
  JobWait(Ref<JobCore> job, bool observes) noexcept : job_(std::move(job)), observes_(observes) {}
  ~JobWait() = default;

  /// Throws the job's error or cancellation, if it has one.
  void rethrow_unless_done() const {
    if (!job_->is_done()) std::rethrow_exception(error_of(*job_, fiber()));
  }
  template <class T>
  TypedJob<T>& typed() const noexcept {
    return static_cast<TypedJob<T>&>(*job_);
  }

  Ref<JobCore> job_;

 private:
  void vet_unfinished();
  void job_finished() noexcept final { complete(); }

  bool observes_;
};

/// The wait of `run`, `run_all` and `race` for children. A cancellation reaches those, and so does
/// not shorten it. Its end is a checkpoint.
class JoinWait : public Wait, public Waiter {
 public:
  static constexpr bool starts_when_cancelled = true;

  bool has_result() const noexcept final { return true; }
  void sever() noexcept override { unstack(); }
  void job_finished() noexcept final { complete(); }

 protected:
  JoinWait() noexcept : Wait(Checkpoint()) {}
  ~JoinWait() = default;
};

/// The standard awaiter that does what `W` does, for coroutines of other libraries.
template <class W>
class JobAwaiter;

/// What waits for a job is made from: the job, with the `Wait` to use.
template <class W>
class JobFuture {
 public:
  using wait_type = W;

  /// For coroutines of other libraries, as `Job` describes.
  JobAwaiter<W> operator co_await() const;

 protected:
  friend struct Access;
  explicit JobFuture(Ref<JobCore> core) noexcept : core_(std::move(core)) {}

  HandleRef<JobCore> core_;
};

/// The job of a handle or a future, moved out of an rvalue. An empty one is a state error.
template <class Handle>
SOLO_INLINE Ref<JobCore> job_of(Handle&& handle) {
  auto& core = Access::core(handle);
  require_usable(core).loop->require_own_thread();
  if constexpr (std::is_lvalue_reference_v<Handle>) {
    return core;
  } else {
    return std::move(core);
  }
}

template <class T>
class ValueWait final : public JobWait {
 public:
  template <class Future>
    requires(!std::same_as<std::remove_cvref_t<Future>, ValueWait>)
  explicit ValueWait(Future&& future) : JobWait(job_of(std::forward<Future>(future)), true) {}

  T result() {
    rethrow_unless_done();
    return typed<T>().deliver();
  }
};

template <class T>
class OutcomeWait final : public JobWait {
 public:
  template <class Future>
    requires(!std::same_as<std::remove_cvref_t<Future>, OutcomeWait>)
  explicit OutcomeWait(Future&& future) : JobWait(job_of(std::forward<Future>(future)), true) {}

  Outcome<T> result() { return typed<T>().result; }
};

class EndWait final : public JobWait {
 public:
  template <class Future>
    requires(!std::same_as<std::remove_cvref_t<Future>, EndWait>)
  explicit EndWait(Future&& future) : JobWait(job_of(std::forward<Future>(future)), false) {}

  static void result() noexcept {}
};

}  // namespace solo::detail
