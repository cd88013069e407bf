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

  /// `get`, `wait`, `wait_for` and `wait_until` are as those of `std::future`.
  T get() {
    wait();
    core_->mark_read();
    return Base::get();
  }
  void wait() const { wait_for((Duration::max)()); }
  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> limit) const {
    if (!core_ || !this->valid()) {
      detail::throw_state_error("this future is empty, was moved from, or has given its value");
    }
    if (!core_->block(loop_.get(), time_after(Clock::now(), to_duration(limit)))) {
      return std::future_status::timeout;
    }
    // The thread that ended the job may still be filling the future.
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

  /// It uses a task, since a promise may hang for good once a move has thrown in `set_value`.
  struct Filler final : detail::Watcher {
    explicit Filler(Core& watched)
        : job(watched), fill([&watched]() -> T { return watched.copy_outcome().value(); }) {}
    void on_lit() noexcept override {
      fill();
      delete this;
    }
    detail::Ref<Core> job;
    std::packaged_task<T()> fill;
  };

  RemoteFuture(Core& core, detail::Ref<detail::LoopCore> loop)
      : core_(core), loop_(std::move(loop)) {
    auto filler = std::make_unique<Filler>(core);
    static_cast<Base&>(*this) = filler->fill.get_future();
    if (Filler* const watcher = filler.release(); !core.watch(*watcher)) watcher->on_lit();
  }

  detail::Ref<Core> core_;
  detail::Ref<detail::LoopCore> loop_;
};

}  // namespace solo
