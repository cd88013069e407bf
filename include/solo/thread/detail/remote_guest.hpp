#pragma once

#include <coroutine>
#include <utility>

#include "solo/job/detail/route.hpp"
#include "solo/thread/detail/remote_core.hpp"

namespace solo::detail {

/// Where `resume_on` was told to resume: on a loop, or through `post`. With neither, where the
/// coroutine is now.
struct Destination {
  /// With a `post`, the job's own.
  Ref<LoopCore> loop;
  Callback<void(Callback<void()>)> post;
};

/// The wait of another library's coroutine for a `RemoteJob`.
template <class T>
class RemoteGuest final : public Guest, Watcher {
 public:
  RemoteGuest(TypedRemote<T>& job, Destination destination) noexcept
      : job_(job), destination_(std::move(destination)) {}
  RemoteGuest(RemoteGuest&&) noexcept = default;
  ~RemoteGuest() { leave(); }

  /// The route is made even for a job that has ended, so that having none is no matter of timing.
  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    if (destination_.post) {
      set_return(coroutine, route_through(*this, *destination_.loop, destination_.post));
    } else if (destination_.loop) {
      set_return(coroutine, route_to(*this, *destination_.loop, true));
    } else {
      plan_return(coroutine, [this] { return route_to_this_thread(*this); });
    }
    // Another thread may resume the coroutine, and end this awaiter, as soon as it watches.
    if (Ref(job_)->watch(*this)) return true;
    // The loop resumes it in any case, since its later waits may count on being run by that.
    const bool takes_turn = destination_.loop && !destination_.post;
    takes_turn ? wake() : leave();
    return takes_turn;
  }
  T await_resume() {
    rethrow_if_cut_short();
    return job_->read().value();
  }

 private:
  void on_lit() noexcept override { wake(); }
  /// It also waits for a thread that is still in `on_lit`.
  void stop_listening() noexcept override { job_->unwatch(*this); }

  Ref<TypedRemote<T>> job_;
  Destination destination_;
};

/// What `resume_on` gives. Awaiters are made afresh, since GCC copies one that it is handed.
template <class T>
class DirectedRemote {
 public:
  DirectedRemote(TypedRemote<T>& job, Destination destination) noexcept
      : job_(Ref(job)), destination_(std::move(destination)) {}

  RemoteGuest<T> operator co_await() const { return {require_usable(job_), destination_}; }

 private:
  HandleRef<TypedRemote<T>> job_;
  Destination destination_;
};

}  // namespace solo::detail
