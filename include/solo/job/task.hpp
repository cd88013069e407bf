#pragma once

#include <concepts>
#include <coroutine>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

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
    return fiber->owns_values &&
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
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~OwnedFrame() {
    if (frame_ != nullptr) frame_->handle.destroy();
  }

  Frame* release() noexcept { return std::exchange(frame_, nullptr); }
  explicit operator bool() const noexcept { return frame_ != nullptr; }

 private:
  Frame* frame_ = nullptr;
};

/// Calls a task on the awaiting frame's fiber.
class Call : public Suspends {
 public:
  Call(OwnedFrame callee, Frame& caller) noexcept
      : unstarted_(std::move(callee)), frame_(&caller) {}

 protected:
  bool enter(bool stops_if_cancelled) {
    if (!unstarted_) throw_state_error("this Task is empty, or has been awaited already");
    Frame& caller = *frame_;
    Fiber& fiber = *caller.fiber;
    frame_ = unstarted_.release();
    fiber.push(*frame_);
    return stops_if_cancelled && fiber.must_stop() ? fiber.stop() : fiber.enter(caller);
  }

  OwnedFrame unstarted_;
  /// The caller, and from `enter` on the callee.
  Frame* frame_;
};

template <class T>
class TaskAwaiter : public Call {
 public:
  using Call::Call;

  bool await_ready() { return enter(true); }
  T await_resume() {
    const OwnedFrame callee(frame_);
    if (frame_->error) std::rethrow_exception(frame_->error);
    return static_cast<TaskPromise<T>*>(frame_)->result.take();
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
  detail::TaskAwaiter<T> awaiter_in(detail::Frame& caller) noexcept {
    return {std::move(core_), caller};
  }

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
    bool await_ready() { return enter(false); }
    std::exception_ptr await_resume() noexcept {
      const OwnedFrame callee(frame_);
      return std::move(frame_->error);
    }
  };
  Awaiter awaiter_in(Frame& caller) noexcept { return {std::move(Access::core(task_)), caller}; }

 private:
  Task<> task_;
};

}  // namespace detail
}  // namespace solo
