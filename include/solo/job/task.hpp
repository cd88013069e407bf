#pragma once

#include <array>
#include <concepts>
#include <coroutine>
#include <cstdint>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "solo/job/detail/access.hpp"
#include "solo/job/detail/borrows.hpp"
#include "solo/job/detail/promise.hpp"
#include "solo/job/detail/slot.hpp"
#include "solo/loop/detail/platform.hpp"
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
      if (fiber->owns_values) return return_maybe_owned(value);
    }
    result->set(std::forward<U>(value));
  }

  /// Whoever runs the task sets this.
  Slot<T>* result;

 private:
  /// A value that the job owns must not be released once it has been moved, nor go unreleased if
  /// the move throws.
  template <class U>
  void return_maybe_owned(U& value) {
    if (std::same_as<U, T> && fiber->hand_over(*this, std::addressof(value), typeid(U))) return;
    result->set(std::move(value));
    fiber->note_moved_out(std::addressof(value), typeid(U));  // NOLINT(bugprone-use-after-move)
  }
};

template <>
class Returns<void> : public Promise {
 public:
  static void return_void() noexcept {}
};

/// The value of a task that is about to run will go there.
template <class T>
SOLO_INLINE void return_into(Slot<T>& slot, Frame& task) noexcept {
  if constexpr (!std::is_void_v<T>) static_cast<Returns<T>&>(task).result = &slot;
}

template <class T>
struct TaskPromise : Returns<T> {
  Task<T> get_return_object() noexcept {
    this->handle = std::coroutine_handle<TaskPromise>::from_promise(*this);
    return Access::make<Task<T>>(this);
  }
};

template <class X>
inline constexpr bool is_task = false;
template <class T>
inline constexpr bool is_task<Task<T>> = true;

template <class Parameter>
concept MayBorrow = std::is_reference_v<Parameter> || is_task<Parameter>;

/// The promise of a task with such parameters. It notes what they refer to.
template <class T, class... Parameters>
class BorrowingPromise : public TaskPromise<T> {
 public:
  template <class... Arguments>
  SOLO_ALWAYS_INLINE explicit BorrowingPromise(Arguments&&... arguments) noexcept {
    std::uintptr_t* next = addresses_.data() + 1;
    note_all(next, Types<Parameters...>(), arguments...);
    if (next == addresses_.data() + 1) return;
    *next = 0;
    addresses_[0] = reinterpret_cast<std::uintptr_t>(SOLO_STACK_POSITION());
    this->references = addresses_.data();
  }

  /// The location is the coroutine's own, for the error that says it has a dangling reference.
  Task<T> get_return_object(std::source_location at = std::source_location::current()) noexcept {
    if (this->where.line() == 0) this->where = at;
    return TaskPromise<T>::get_return_object();
  }

 private:
  template <class...>
  struct Types {};

  /// An object with nothing in it, such as a closure with no captures, is never looked at.
  template <class Parameter, class Object = std::remove_reference_t<Parameter>>
  static constexpr bool refers_to_something() {
    if constexpr (std::is_object_v<Object> && requires { sizeof(Object); }) {
      return std::is_reference_v<Parameter> && !std::is_empty_v<Object>;
    } else {
      return false;
    }
  }

  template <class First, class... Rest, class... Arguments>
  SOLO_INLINE void note_all(std::uintptr_t*& next, Types<First, Rest...> /*declared*/,
                            Arguments&... arguments) noexcept {
    if constexpr (sizeof...(Arguments) == sizeof...(Rest)) {
      if constexpr (refers_to_something<First>()) *next++ = own_closure;
      (note<Rest>(next, arguments), ...);
    } else if constexpr (sizeof...(Arguments) == sizeof...(Rest) + 1) {
      (note<Parameters>(next, arguments), ...);
    }
  }

  template <class Parameter, class Argument>
  SOLO_INLINE void note(std::uintptr_t*& next, Argument& argument) noexcept {
    if constexpr (refers_to_something<Parameter>()) {
      *next++ = reinterpret_cast<std::uintptr_t>(std::addressof(argument));
    } else if constexpr (is_task<Parameter>) {
      // As in `return with_timeout(limit, send(temporary))`.
      const Frame* const inner = Access::core(argument).get();
      if (inner != nullptr && inner->references != nullptr && inner->references[1] != own_closure) {
        *next++ = inner->references[1];
        this->where = inner->where;
      }
    }
  }

  std::array<std::uintptr_t, sizeof...(Parameters) + 2> addresses_;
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
  Frame* get() const noexcept { return home().frame_; }
  explicit operator bool() const noexcept { return get() != nullptr; }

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
template <class T>
class Call : public Suspends, Pinned {
 public:
  SOLO_INLINE Call(OwnedFrame& task, Frame& caller, bool stops_if_cancelled) : caller_(caller) {
    Frame* const callee = task.release();
    if (callee == nullptr) throw_state_error("this Task is empty, or has been awaited already");
    return_into(result_, *callee);
    Fiber& fiber = *caller.fiber;
    fiber.push(*callee);
    has_returned_ = stops_if_cancelled && fiber.must_stop() ? fiber.stop() : fiber.enter(caller);
  }

  bool await_ready() const noexcept { return has_returned_; }

 protected:
  Frame& caller_;
  SOLO_NO_UNIQUE_ADDRESS Slot<T> result_;

 private:
  bool has_returned_;
};

template <class T>
class TaskAwaiter : public Call<T> {
 public:
  SOLO_INLINE TaskAwaiter(OwnedFrame& task, Frame& caller) : Call<T>(task, caller, true) {}

  SOLO_INLINE T await_resume() {
    this->caller_.rethrow_if_callee_failed();
    return this->result_.take();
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

/// `co_await Settled(task)` runs the task, cancelled or not, and gives its error without throwing.
class Settled {
 public:
  explicit Settled(Task<> task) noexcept : task_(std::move(task)) {}

  struct Awaiter : Call<void> {
    using Call::Call;
    std::exception_ptr await_resume() noexcept { return std::exchange(caller_.error, nullptr); }
  };
  Awaiter awaiter_in(Frame& caller) { return {Access::core(task_), caller, false}; }

 private:
  Task<> task_;
};

}  // namespace detail
}  // namespace solo

template <class T, class... Parameters>
  requires(solo::detail::MayBorrow<Parameters> || ...)
struct std::coroutine_traits<solo::Task<T>, Parameters...> {
  using promise_type = solo::detail::BorrowingPromise<T, Parameters...>;
};
