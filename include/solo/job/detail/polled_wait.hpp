#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/promise.hpp"
#include "solo/job/waker.hpp"

namespace solo::detail {

class TimedFiber;

/// The engine's side of a `Waitable`.
///
/// A wake gives this object a turn, not the fiber. If the wait is then ready, the fiber resumes
/// within that turn, so nothing comes between `ready`, `take` and the body. The same holds for a
/// wait that is ready at once.
class SOLO_API PolledWait : public Wait, public Waker, public Work, Timer {
 public:
  /// An operation that is under way already must be told to stop.
  static constexpr bool starts_when_cancelled = true;
  /// It counts against the batch by itself, and is then asked again.
  static constexpr bool may_be_deferred = false;
  using Wait::loop;

  static PolledWait& of(Waker& waker) noexcept { return static_cast<PolledWait&>(waker); }

  bool start() noexcept { return !ask(); }
  void interrupt() noexcept final;
  bool has_result() const noexcept final { return is_ready_ || error_; }
  void sever() noexcept final;
  bool proceed() noexcept final { return has_result() && !must_stop(); }
  void forgo() noexcept final;
  void run() noexcept final;
  void hurry() noexcept final;

  /// Has it asked again on a later turn.
  void post() noexcept {
    if (stage_ != Stage::over) loop().post(*this);
  }

  /// Its places in queues that have been destroyed.
  std::uint32_t lost_places = 0;
  Stack<TimedFiber> branches;
  /// The branch that is taking its first step, inside `ready`.
  TimedFiber* starting_branch = nullptr;
  /// One of its branches has a result, so the others should deliver none.
  bool has_finished_branch = false;

 protected:
  PolledWait() = default;
  ~PolledWait() = default;

  void rethrow_if_failed() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  friend class solo::Waker;
  friend class solo::RemoteWaker;
  class RemoteLink;
  enum class Stage : std::uint8_t { waiting, stopping, over };

  virtual bool ask_ready() = 0;
  virtual StopResult ask_stop() noexcept = 0;
  virtual void take_and_drop() = 0;
  /// Destroys the `Waitable`, if it is still there.
  virtual void dismiss() noexcept = 0;

  /// Returns whether the wait is over.
  bool ask() noexcept;
  void ask_while_waiting() noexcept;
  void ask_while_stopping() noexcept;
  /// Takes back what the latest asking has set up on the loop.
  void stand_down() noexcept;
  void end() noexcept;
  void drop_result() noexcept;
  void expire() noexcept final;
  RemoteWaker make_remote();

  std::exception_ptr error_;
  /// It owns a count.
  RemoteLink* remote_ = nullptr;
  /// The time that `Waker::reached` goes by. After its first reading only the timer moves it, so
  /// that deadlines pass in the loop's order of events however late the loop is.
  std::optional<TimePoint> horizon_;
  Stage stage_ = Stage::waiting;
  bool is_ready_ = false;
  bool has_been_asked_ = false;
  /// It was ready at once, and only the end of the batch has made it wait.
  bool is_deferred_ = false;
  bool is_asking_ = false;
  bool was_run_while_asking_ = false;
  bool keeps_running_ = false;
};

/// What a wait that is given as `X&&` is made from: a named one is copied if it can be.
template <class X>
decltype(auto) pass_wait(X&& wait) noexcept {
  if constexpr (std::is_constructible_v<Plain<X>, X>) {
    return std::forward<X>(wait);
  } else {
    return static_cast<std::remove_reference_t<X>&&>(wait);
  }
}

template <class W>
class Polled final : public PolledWait {
 public:
  template <class X>
  Polled(std::in_place_t tag, X&& wait) : wait_(tag, detail::pass_wait(std::forward<X>(wait))) {}

  decltype(auto) result() {
    const Dismissal dismissal{wait_};
    rethrow_if_failed();
    return wait_->take();
  }

  const char* what() const noexcept override { return wait_ ? wait_->what() : "its next turn"; }

 private:
  struct Dismissal {
    ~Dismissal() { wait.reset(); }
    std::optional<W>& wait;
  };

  bool ask_ready() override { return wait_->ready(*this); }
  StopResult ask_stop() noexcept override {
    if constexpr (StoppableWait<W>) {
      return wait_->stop(*this);
    } else {
      return StopResult::stopped;
    }
  }
  void take_and_drop() override { static_cast<void>(wait_->take()); }
  void dismiss() noexcept override { wait_.reset(); }

  std::optional<W> wait_;
};

template <class X>
constexpr void refuse_if_aggregate_wait() {
  static_assert(!Miscompiled<X>,
                "g++ 12 miscompiles an aggregate that owns something, written inside a "
                "co_await expression: give the wait a constructor");
}

template <Waitable W>
struct Adapter<W> {
  template <class X>
  static Polled<W> adapt(X&& wait) {
    refuse_if_aggregate_wait<X>();
    return Polled<W>(std::in_place, std::forward<X>(wait));
  }
};

}  // namespace solo::detail
