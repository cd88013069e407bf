#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "solo/job/detail/fiber.hpp"
#include "solo/job/detail/slot.hpp"

// Awaitables that know nothing of solo. A proxy coroutine awaits them, so they may resume it on any
// thread, or destroy it, and the body still continues on its own loop.

namespace solo::detail {

template <class X>
decltype(auto) awaiter_of(X&& awaitable) {
  if constexpr (requires { std::forward<X>(awaitable).operator co_await(); }) {
    return std::forward<X>(awaitable).operator co_await();
  } else if constexpr (requires { operator co_await(std::forward<X>(awaitable)); }) {
    return operator co_await(std::forward<X>(awaitable));
  } else {
    return static_cast<X&>(awaitable);
  }
}

template <class X>
using AwaiterOf = std::remove_reference_t<decltype(detail::awaiter_of(std::declval<X>()))>;

template <class X>
concept StandardAwaitable =
    std::is_class_v<std::remove_reference_t<X>> && requires(AwaiterOf<X>& awaiter) {
      awaiter.await_ready();
      awaiter.await_resume();
    };

/// The meeting point of a proxy and the wait for it. Whichever leaves last deletes it.
class Relay : public Message, public ListLink<Relay>, public Pooled, Pinned {
 public:
  virtual ~Relay() = default;

  /// From any thread: the proxy is gone.
  void arrive() noexcept;
  /// After the proxy has been started. Returns false if it has arrived already.
  bool await_arrival(Wait& wait) noexcept;
  /// The wait leaves first.
  void orphan() noexcept;
  /// Throws the awaitable's error, or a state error if it destroyed the proxy without resuming it.
  void rethrow_unless_resumed() const;

  std::exception_ptr error;
  bool resumed = false;

 private:
  enum class Stage : std::uint8_t { starting, awaited, arrived, orphaned };

  void deliver() noexcept override;
  void discard() noexcept override;

  std::atomic<Stage> stage_ = Stage::starting;
  Ref<LoopCore> loop_;
  Wait* wait_ = nullptr;
};

struct Proxy {
  class promise_type : Pinned {
   public:
    template <class... Rest>
    explicit promise_type(Relay& relay, Rest&... /*rest*/) noexcept : relay_(relay) {}
    ~promise_type() { relay_.arrive(); }

    static void* operator new(std::size_t size) { return allocate(size); }
    static void operator delete(void* block, std::size_t size) noexcept { deallocate(block, size); }

    static Proxy get_return_object() noexcept { return {}; }
    static std::suspend_never initial_suspend() noexcept { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept { relay_.resumed = true; }
    void unhandled_exception() noexcept { relay_.error = std::current_exception(); }

   private:
    Relay& relay_;
  };
};

/// Passes every call on to an awaiter, which GCC would otherwise copy.
template <class Awaiter>
class Borrowed {
 public:
  explicit Borrowed(Awaiter& awaiter) noexcept : awaiter_(awaiter) {}
  bool await_ready() { return static_cast<bool>(awaiter_.await_ready()); }
  template <class Promise>
  auto await_suspend(std::coroutine_handle<Promise> handle) {
    return awaiter_.await_suspend(handle);
  }
  decltype(auto) await_resume() { return awaiter_.await_resume(); }

 private:
  Awaiter& awaiter_;
};

/// It cannot be told to stop, so it runs to its end. `X` is as deduced for `X&&`.
template <class X>
class ForeignWait final : public Wait {
  using Resumed = decltype(std::declval<AwaiterOf<X>&>().await_resume());
  using Result = std::conditional_t<std::is_lvalue_reference_v<Resumed>, Resumed,
                                    std::remove_cvref_t<Resumed>>;

  struct Parcel final : Relay {
    explicit Parcel(X&& source) : awaitable(std::forward<X>(source)) {}
    /// A temporary is moved here, where it outlasts the body's frames if the loop is destroyed.
    std::conditional_t<std::is_move_constructible_v<X>, X, X&&> awaitable;
    Slot<Result> result;
  };

 public:
  explicit ForeignWait(X&& awaitable) : parcel_(new Parcel(std::forward<X>(awaitable))) {}

  bool start() {
    await_in_proxy(*parcel_);
    return parcel_->await_arrival(*this);
  }
  Result result() {
    parcel_->rethrow_unless_resumed();
    return parcel_->result.take();
  }

  const char* what() const noexcept override { return "an awaitable"; }
  bool has_result() const noexcept override { return true; }
  void sever() noexcept override { parcel_.release()->orphan(); }
  void forgo() noexcept override {
    if (parcel_ && parcel_->error) fiber().cover(parcel_->error);
  }

 private:
  static Proxy await_in_proxy(Parcel& parcel) {
    decltype(auto) awaiter = detail::awaiter_of(std::forward<X>(parcel.awaitable));
    if constexpr (std::is_void_v<Result>) {
      co_await Borrowed(awaiter);
    } else {
      parcel.result.set(co_await Borrowed(awaiter));
    }
  }

  std::unique_ptr<Parcel> parcel_;
};

}  // namespace solo::detail
