#pragma once

#include <concepts>
#include <coroutine>
#include <exception>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/job/detail/fiber.hpp"
#include "solo/job/detail/foreign.hpp"
#include "solo/job/detail/old_gcc.hpp"

namespace solo::detail {

/// Makes an `X` awaitable in a `Task`. A specialisation has a static `adapt`, which takes the `X`
/// and returns a `Wait` or a `Task` by value.
template <class X>
struct Adapter {};

/// A type can instead name the `Wait` that is made from it.
template <class X>
  requires requires { typename X::wait_type; }
struct Adapter<X> {
  template <class Y>
  static auto adapt(Y&& awaited) {
    return typename X::wait_type(std::forward<Y>(awaited));
  }
};

template <class X>
using Adapted = decltype(Adapter<Plain<X>>::adapt(std::declval<X>()));

template <class X>
concept Adaptable = requires { typename Adapted<X>; };

/// Makes its own awaiter for the frame that awaits it, as `Task` does.
template <class X>
concept FrameAware =
    requires(std::remove_reference_t<X>& awaited, Frame& frame) { awaited.awaiter_in(frame); };

/// Suspending is all that is left to do once `await_ready` has said no.
struct Suspends {
  static void await_suspend(std::coroutine_handle<> /*handle*/) noexcept {}
};

template <class W>
class WaitAwaiter : public Suspends {
 public:
  template <class X>
  WaitAwaiter(X&& awaited, Fiber& fiber) : wait_(make_wait(std::forward<X>(awaited))) {
    wait_.template attach<W>(fiber);
  }

  SOLO_INLINE ~WaitAwaiter() = default;

  SOLO_INLINE bool await_ready() {
    wait_.vet();
    if (W::starts_when_cancelled || !wait_.must_stop()) {
      if (wait_.start() || is_deferred()) {
        wait_.fiber().suspend(wait_);
        return false;
      }
      if (wait_.proceed()) return true;
    }
    wait_.forgo();
    return wait_.fiber().stop();
  }
  SOLO_INLINE decltype(auto) await_resume() { return wait_.result(); }

 private:
  /// A wait that is ready at once counts against the batch, or a loop of them would never end it.
  SOLO_INLINE bool is_deferred() noexcept {
    if (!W::may_be_deferred || wait_.loop().take_step()) return false;
    wait_.complete();
    return true;
  }

  template <class X>
  static W make_wait(X&& awaited) {
    if constexpr (Adaptable<X>) {
      return Adapter<Plain<X>>::adapt(std::forward<X>(awaited));
    } else {
      return W(std::forward<X>(awaited));
    }
  }

  W wait_;
};

template <class X>
concept Awaitable = FrameAware<X> || Adaptable<X> || StandardAwaitable<X>;

template <Awaitable X>
SOLO_INLINE auto make_awaiter(X&& awaited, Frame& frame) {
  if constexpr (FrameAware<X>) {
    return std::forward<X>(awaited).awaiter_in(frame);
  } else if constexpr (!Adaptable<X>) {
    return WaitAwaiter<ForeignWait<X>>(std::forward<X>(awaited), *frame.fiber);
  } else if constexpr (FrameAware<Adapted<X>>) {
    return Adapter<Plain<X>>::adapt(std::forward<X>(awaited)).awaiter_in(frame);
  } else {
    return WaitAwaiter<Adapted<X>>(std::forward<X>(awaited), *frame.fiber);
  }
}

/// The type of `co_await` on an `X`.
template <class X>
using Awaited =
    decltype(detail::make_awaiter(std::declval<X>(), std::declval<Frame&>()).await_resume());

/// Gives frames blocks whose size is a multiple of `Step`. That is in the name, lest a program that
/// two compilers have built take `new` from one and `delete` from the other.
template <std::size_t Step>
struct FrameMemory {
  static void* operator new(std::size_t bytes) {
    void* const block = allocate((bytes + Step - 1) / Step * Step);
    this_stack().new_frame_size = static_cast<std::uint32_t>(bytes);
    return block;
  }
  SOLO_INLINE static void operator delete(void* block, std::size_t bytes) noexcept {
    deallocate(block, (bytes + Step - 1) / Step * Step);
  }
};

/// The allocator infers a frame's alignment from its size, which only GCC rounds up to it.
#if defined(__clang__) || defined(_MSC_VER)
inline constexpr std::size_t frame_step = 64;
#else
inline constexpr std::size_t frame_step = 1;
#endif

/// The last step of a task, at which its frame goes unless it stays.
struct Leaving : Suspends {
  SOLO_INLINE bool await_ready() const noexcept { return frame->leave(); }
  static void await_resume() noexcept {}
  Frame* frame;
};

/// What the promises of `Task` and `Stream` share.
class Promise : public Frame, public FrameMemory<frame_step> {
 public:
  Promise() noexcept { size = this_stack().new_frame_size; }

  static std::suspend_always initial_suspend() noexcept { return {}; }
  Leaving final_suspend() noexcept { return {{}, this}; }
  void unhandled_exception() noexcept { fail(std::current_exception()); }

  template <class X>
  SOLO_INLINE auto await_transform(X&& awaited,
                                   std::source_location at = std::source_location::current()) {
    static_assert(Awaitable<X>,
                  "this cannot be awaited in a solo::Task; a type from Asio or Qt needs "
                  "<solo/asio.hpp> or <solo/qt.hpp>");
    refuse_if_unbound<X>();
    where = at;
    return detail::make_awaiter(std::forward<X>(awaited), *this);
  }
};

/// A step of the engine's own coroutines: it acts on the frame and is its own awaiter.
template <class Self>
class Step : public Suspends {
 public:
  Self awaiter_in(Frame& frame) noexcept {
    frame_ = &frame;
    return std::move(static_cast<Self&>(*this));
  }
  static void await_resume() noexcept {}

 protected:
  Frame* frame_ = nullptr;
};

/// `co_await ThisFiber()` gives the fiber, with no check.
struct ThisFiber : Step<ThisFiber> {
  static bool await_ready() noexcept { return true; }
  Fiber& await_resume() const noexcept { return *frame_->fiber; }
};

/// `co_await Pace()` is a wait that is always ready, for loops that may have no other.
struct Pace {
  struct wait_type final : Wait {
    explicit wait_type(Pace /*pace*/) noexcept {}
    static bool start() noexcept { return false; }
    static void result() noexcept {}
    const char* what() const noexcept override { return "its next turn"; }
  };
};

/// `co_await Stop()` stops the fiber.
struct Stop : Step<Stop> {
  bool await_ready() const noexcept { return frame_->fiber->stop(); }
};

/// A step that ends its task from the middle, if its `await_ready` says no.
template <class Self>
class Exit : public Step<Self> {
 public:
  void await_suspend(std::coroutine_handle<> task) const noexcept {
    const bool is_stopped = this->frame_->fiber->state == Fiber::State::stopped;
    if (!is_stopped && this->frame_->leave()) task.destroy();
  }
};

/// `co_await FailWith(error)` ends the task with the error, if there is one, and saves a throw.
class FailWith : public Exit<FailWith> {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the pointer is being stored.
  explicit FailWith(std::exception_ptr error) noexcept : error_(std::move(error)) {}
  bool await_ready() noexcept {
    if (!error_) return true;
    frame_->fail(std::move(error_));
    return false;
  }

 private:
  std::exception_ptr error_;
};

}  // namespace solo::detail
