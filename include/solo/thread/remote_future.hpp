#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include "solo/thread/detail/remote_core.hpp"

namespace solo {

/// What `RemoteJob::future` gives: a `std::future` that blocks as `RemoteJob` does, so waiting on
/// the job's own loop throws `Deadlock`. If it goes unread, the job's failure is answered for.
///
/// A plain `std::future` or `std::shared_future` made from it knows nothing of loops: nothing
/// checks its waits, and its holder answers for the failure.
template <class T = void>
class RemoteFuture : public std::future<T> {
  using Base = std::future<T>;

 public:
  /// An empty future. Waiting on it, or on one whose value was taken, is a state error.
  RemoteFuture() = default;
  RemoteFuture(RemoteFuture&&) noexcept = default;
  RemoteFuture& operator=(RemoteFuture other) noexcept {
    std::swap<Base>(*this, other);
    std::swap(core_, other.core_);
    std::swap(loop_, other.loop_);
    return *this;
  }
  ~RemoteFuture() {
    // Its state has passed to a plain future.
    if (core_ && !this->valid()) core_->mark_read();
  }

  /// As those of `std::future`.
  T get() {
    wait();
    core_->mark_read();
    return Base::get();
  }
  void wait() const { wait_for(Duration::max()); }
  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> limit) const {
    if (!core_ || !this->valid()) {
      detail::throw_state_error("this future is empty, was moved from, or has given its value");
    }
    if (!core_->block(loop_.get(), time_after(Clock::now(), to_duration(limit)))) {
      return std::future_status::timeout;
    }
    // The thread that ended the job may still be filling the promise.
    Base::wait();
    return std::future_status::ready;
  }
  template <class AnyClock, class AnyDuration>
  std::future_status wait_until(std::chrono::time_point<AnyClock, AnyDuration> deadline) const {
    // Unlike the clock's own type, this cannot overflow.
    using Seconds = std::chrono::duration<double>;
    return wait_for(Seconds(deadline.time_since_epoch()) -
                    Seconds(AnyClock::now().time_since_epoch()));
  }

 private:
  friend struct detail::Access;
  using Core = detail::TypedRemote<T>;

  struct PromiseKeeper final : detail::Watcher {
    explicit PromiseKeeper(Core& watched) : job(watched) {}
    void on_lit() noexcept override {
      try {
        if constexpr (std::is_void_v<T>) {
          job->copy_outcome().value();
          promise.set_value();
        } else {
          promise.set_value(job->copy_outcome().value());
        }
      } catch (...) {
        promise.set_exception(std::current_exception());
      }
      delete this;
    }
    detail::Ref<Core> job;
    std::promise<T> promise;
  };

  RemoteFuture(Core& core, detail::Ref<detail::LoopCore> loop)
      : core_(core), loop_(std::move(loop)) {
    auto keeper = std::make_unique<PromiseKeeper>(core);
    static_cast<Base&>(*this) = keeper->promise.get_future();
    if (PromiseKeeper* const watcher = keeper.release(); !core.watch(*watcher)) watcher->on_lit();
  }

  detail::Ref<Core> core_;
  detail::Ref<detail::LoopCore> loop_;
};

}  // namespace solo
