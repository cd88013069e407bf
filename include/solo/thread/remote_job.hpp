#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "solo/job/job.hpp"
#include "solo/thread/detail/remote_guest.hpp"
#include "solo/thread/remote_future.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

/// A handle to a job that any thread may use, copy and destroy, also after the loop is gone.
/// Dropping it does not stop the job. A failure that no copy has read when the last one goes is
/// answered for on the loop, like any other.
///
/// The calls that block throw `Deadlock` on the job's own loop, unless the job has ended. In
/// offloaded work they throw `Cancelled` once the job of that work has stopped. A job on
/// any loop can `co_await` the handle; cancelling that waiter does not cancel this job.
template <class T = void>
class RemoteJob {
 public:
  using result_type = T;

  /// An empty handle. Anything but testing it is a state error.
  RemoteJob() = default;
  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// Whether `wait` would return at once. It does not block.
  bool is_finished() const { return core().is_lit(); }

  /// Blocks until the end. A value that cannot be copied can be read once.
  Outcome<T> wait() const {
    core().block(loop_.get(), (TimePoint::max)());
    return core_->read();
  }
  /// As `wait`, but empty if the job has not ended within `limit`. The job goes on.
  template <class Rep, class Period>
  std::optional<Outcome<T>> wait_for(std::chrono::duration<Rep, Period> limit) const {
    if (!core().block(loop_.get(), time_after(Clock::now(), to_duration(limit))))
      return std::nullopt;
    return core_->read();
  }
  /// Blocks, then gives the value or throws the job's error or `Cancelled`.
  T get() const { return wait().value(); }

  /// A `std::future` of `get()`.
  RemoteFuture<T> future() const { return detail::Access::make<RemoteFuture<T>>(core(), loop_); }

  /// Has the loop ask the job to cancel, and does not wait.
  void cancel(AnyReason reason = {},
              std::source_location where = std::source_location::current()) const {
    core().cancel(*loop_, Cancelled(std::move(reason), {}, where));
  }

  /// Lets a coroutine of another library await the value. It is resumed on its Asio executor, or
  /// else by the solo loop or the Qt event loop of its thread; with none of those the wait throws
  /// `WrongThread`. Destroying or cancelling the coroutine leaves the job running.
  auto operator co_await() const { return detail::RemoteGuest<T>(core(), {}); }
  /// The same as an awaitable that resumes on `loop`, which must be the awaiting thread's.
  auto resume_on(Loop& loop) const {
    return detail::DirectedRemote<T>(core(), {detail::Ref(detail::core_of(loop)), nullptr});
  }
  /// The same for any other executor. `post` is called on the job's thread, between steps, and has
  /// its argument called where the coroutine belongs. It is not called if the job has ended
  /// already.
  template <std::invocable<Callback<void()>> F>
  auto resume_on(F&& post) const {
    detail::Destination destination{loop_, std::forward<F>(post)};
    if (!destination.post) throw ArgumentError("resume_on needs something to call");
    return detail::checked<F>(detail::DirectedRemote<T>(core(), std::move(destination)));
  }

  detail::TaskAwaiter<T> awaiter_in(detail::Frame& frame) const {
    return value_of(detail::Ref<Core>(core())).awaiter_in(frame);
  }

 private:
  friend struct detail::Access;
  using Core = detail::TypedRemote<T>;

  RemoteJob(Core& core, detail::LoopCore& loop) noexcept
      : core_(detail::Ref(core)), loop_(detail::Ref(loop)) {}
  explicit RemoteJob(const Job<T>& job) : core_(detail::make_ref<Core>()) {
    detail::Ref<detail::JobCore> followed = detail::job_of(job);
    loop_ = detail::Ref<detail::LoopCore>(followed->loop);
    detail::require_followable(*followed);
    core_->follow(std::move(followed));
  }

  Core& core() const {
    return detail::require_usable(core_, "this RemoteJob is empty, or was moved from");
  }

  static Task<T> value_of(detail::Ref<Core> job) {
    co_await detail::BeaconWait::Request{job.get()};
    co_return job->read().value();
  }

  detail::HandleRef<Core> core_;
  detail::HandleRef<detail::LoopCore> loop_;
};

}  // namespace solo

SOLO_END_COROUTINES
