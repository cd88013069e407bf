#pragma once

#include <concepts>
#include <coroutine>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "solo/job/detail/access.hpp"
#include "solo/job/detail/promise.hpp"
#include "solo/job/detail/slot.hpp"
#include "solo/loop/errors.hpp"

namespace solo {

template <class T = void>
class Task;

namespace detail {

template <class T>
class Returns : public Promise {
 public:
  template <class U = T>
    requires std::convertible_to<U, T>
  void return_value(U&& value) {
    if constexpr (!std::is_reference_v<U> && !std::is_reference_v<T>) {
      if (hands_over(value, std::same_as<U, T>)) return;
    }
    result.set(std::forward<U>(value));
  }

  /// A moved value that the job owns must not be released afterwards.
  template <class U>
  bool hands_over(const U& value, bool is_result_type) noexcept {
    return SOLO_RARELY(fiber->owns_values) &&
           fiber->hand_over(*this, std::addressof(value), typeid(U), is_result_type);
  }

  Slot<T> result;
};

template <>
class Returns<void> : public Promise {
 public:
  static void return_void() noexcept {}

  [[no_unique_address]] Slot<void> result;
};

template <class T>
struct TaskPromise : Returns<T> {
  Task<T> get_return_object() noexcept {
    this->handle = std::coroutine_handle<TaskPromise>::from_promise(*this);
    return Access::make<Task<T>>(this);
  }
};

/// Owns a frame that no fiber owns.
class OwnedFrame {
 public:
  OwnedFrame() = default;
  explicit OwnedFrame(Frame* frame) noexcept : frame_(frame) {}
  OwnedFrame(OwnedFrame&& other) noexcept : frame_(other.release()) {}
  OwnedFrame& operator=(OwnedFrame other) noexcept {
    std::swap(home().frame_, other.frame_);
    return *this;
  }
  SOLO_INLINE ~OwnedFrame() {
    if (frame_ != nullptr && is_home()) frame_->handle.destroy();
  }

  Frame* release() noexcept { return std::exchange(home().frame_, nullptr); }
  explicit operator bool() const noexcept { return home().frame_ != nullptr; }

 private:
#if SOLO_SPOT_BYTE_COPIES
  // A copy of these bytes stands in for the original, which outlives it and stays the owner.
  OwnedFrame& home() const noexcept { return *home_; }
  OwnedFrame* home_ = this;
#else
  OwnedFrame& home() noexcept { return *this; }
  const OwnedFrame& home() const noexcept { return *this; }
#endif
  bool is_home() const noexcept { return &home() == this; }

  Frame* frame_ = nullptr;
};

/// Calls a task on the awaiting frame's fiber, within its constructor.
class Call : public Suspends {
 public:
  SOLO_INLINE Call(OwnedFrame& task, Frame& caller, bool stops_if_cancelled)
      : callee_(task.release()) {
    if (callee_ == nullptr) throw_state_error("this Task is empty, or has been awaited already");
    Fiber& fiber = *caller.fiber;
    fiber.push(*callee_);
    has_returned_ = stops_if_cancelled && fiber.must_stop() ? fiber.stop() : fiber.enter(caller);
  }

  bool await_ready() const noexcept { return has_returned_; }

 protected:
  Frame* callee_;

 private:
  bool has_returned_;
};

template <class T>
class TaskAwaiter : public Call {
 public:
  SOLO_INLINE TaskAwaiter(OwnedFrame& task, Frame& caller) : Call(task, caller, true) {}

  SOLO_INLINE T await_resume() {
    const OwnedFrame returned(callee_);
    if (SOLO_RARELY(callee_->error)) std::rethrow_exception(callee_->error);
    return static_cast<TaskPromise<T>*>(callee_)->result.take();
  }
};

}  // namespace detail

/// A lazy coroutine: it runs when it is awaited, once, as part of the job that awaits it. If that
/// job is cancelled the task stops where it is waiting, and its locals are destroyed.
template <class T>
class [[nodiscard]] Task {
 public:
  using promise_type = detail::TaskPromise<T>;

  /// An empty task. Awaiting it is a state error.
  Task() = default;

  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// For `co_await`, which empties this task.
  SOLO_INLINE detail::TaskAwaiter<T> awaiter_in(detail::Frame& caller) { return {core_, caller}; }

 private:
  friend struct detail::Access;
  explicit Task(detail::Frame* frame) noexcept : core_(frame) {}

  detail::OwnedFrame core_;
};

namespace detail {

template <class X>
inline constexpr bool is_task = false;
template <class T>
inline constexpr bool is_task<Task<T>> = true;

/// `co_await Settled(task)` runs the task, cancelled or not, and gives its error without throwing.
class Settled {
 public:
  explicit Settled(Task<> task) noexcept : task_(std::move(task)) {}

  struct Awaiter : Call {
    using Call::Call;
    std::exception_ptr await_resume() noexcept {
      const OwnedFrame returned(callee_);
      return std::move(callee_->error);
    }
  };
  Awaiter awaiter_in(Frame& caller) { return {Access::core(task_), caller, false}; }

 private:
  Task<> task_;
};

}  // namespace detail
}  // namespace solo
