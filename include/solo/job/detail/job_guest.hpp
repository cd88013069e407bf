#pragma once

#include <coroutine>
#include <utility>

#include "solo/job/detail/job_wait.hpp"
#include "solo/job/detail/route.hpp"

namespace solo::detail {

/// The wait of another library's coroutine for a job of its own thread.
class SOLO_API JobGuest : public Guest, Waiter {
 public:
  bool await_ready() const noexcept { return job_->is_finished(); }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> coroutine) {
    plan_return(coroutine, [this] { return route_to_loop_of_job(); });
    add_waiter(*job_, *this);
  }

 protected:
  /// One that `observes` has been counted as a reader of the job.
  JobGuest(Ref<JobCore> job, bool observes) noexcept : job_(std::move(job)), observes_(observes) {}
  JobGuest(JobGuest&& other) noexcept
      : Guest(static_cast<Guest&&>(other)),
        job_(std::move(other.job_)),
        observes_(std::exchange(other.observes_, false)) {}
  ~JobGuest();

  /// The finished job, whose outcome is the coroutine's to handle from now on.
  template <class T>
  TypedJob<T>& read() {
    require_end();
    observes_ = false;
    return static_cast<TypedJob<T>&>(*job_);
  }
  /// Throws unless the wait has ended with the job, on the job's thread.
  void require_end() const;

 private:
  Ref<Route> route_to_loop_of_job();
  void job_finished() noexcept final;
  void stop_listening() noexcept final;

  Ref<JobCore> job_;
  bool observes_;
};

template <class T>
class JobAwaiter<ValueWait<T>> final : public JobGuest {
 public:
  explicit JobAwaiter(Ref<JobCore> job) noexcept : JobGuest(std::move(job), true) {}
  T await_resume() { return read<T>().deliver(); }
};

template <class T>
class JobAwaiter<OutcomeWait<T>> final : public JobGuest {
 public:
  explicit JobAwaiter(Ref<JobCore> job) noexcept : JobGuest(std::move(job), true) {}
  Outcome<T> await_resume() { return read<T>().result; }
};

template <>
class JobAwaiter<EndWait> final : public JobGuest {
 public:
  explicit JobAwaiter(Ref<JobCore> job) noexcept : JobGuest(std::move(job), false) {}
  void await_resume() const { require_end(); }
};

template <class W>
JobAwaiter<W> JobFuture<W>::operator co_await() const {
  return JobAwaiter<W>(job_of(*this));
}

}  // namespace solo::detail
