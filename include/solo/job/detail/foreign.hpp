#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/beacon.hpp"
#include "solo/job/detail/slot.hpp"
#include "solo/loop/errors.hpp"

// Awaitables that know nothing of solo. A proxy coroutine awaits them, so they may resume it on any
// thread, or destroy it, and the body still continues on its own loop.

SOLO_BEGIN_COROUTINES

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

/// Lit when the proxy is gone.
class SOLO_API ProxyEnd : public Beacon, public ListLink<ProxyEnd> {
 public:
  ~ProxyEnd() override;

  const char* what() const noexcept final { return "an awaitable"; }
  bool abandon() noexcept final { return false; }
  void wait_out() noexcept final;

  bool was_resumed = false;

 private:
  bool is_orphan_ = false;
};

struct Proxy {
  class promise_type : Pinned {
   public:
    template <class... Rest>
    explicit promise_type(ProxyEnd& end, Rest&... /*rest*/) noexcept : end_(end) {}
    ~promise_type() { end_->light(); }

    static void* operator new(std::size_t size) { return allocate(size); }
    static void operator delete(void* block, std::size_t size) noexcept { deallocate(block, size); }

    static Proxy get_return_object() noexcept { return {}; }
    static std::suspend_never initial_suspend() noexcept { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept { end_->was_resumed = true; }
    void unhandled_exception() noexcept { end_->error = std::current_exception(); }

   private:
    Ref<ProxyEnd> end_;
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
class ForeignWait final : public BeaconWait {
  using Resumed = decltype(std::declval<AwaiterOf<X>&>().await_resume());
  using Result = std::conditional_t<std::is_lvalue_reference_v<Resumed>, Resumed,
                                    std::remove_cvref_t<Resumed>>;

  struct Contents {
    explicit Contents(X&& source) : awaitable(std::forward<X>(source)) {}
    /// A temporary is moved here, where it outlasts the body's frames if the loop is destroyed.
    std::conditional_t<std::is_move_constructible_v<X>, X, X&&> awaitable;
    Slot<Result> result;
  };
  struct Parcel final : ProxyEnd {
    explicit Parcel(X&& source) : contents(std::in_place, std::forward<X>(source)) {}
    std::optional<Contents> contents;
  };

 public:
  static constexpr bool starts_when_cancelled = false;

  explicit ForeignWait(X&& awaitable) : ForeignWait(make_ref<Parcel>(std::forward<X>(awaitable))) {}
  /// The user's objects go here, since the proxy's thread may be the last to hold the parcel.
  ~ForeignWait() {
    if (parcel_->is_lit()) parcel_->contents.reset();
  }

  bool start() {
    await_in_proxy(*parcel_, *parcel_->contents);
    return !parcel_->is_lit() && BeaconWait::start();
  }
  Result result() {
    BeaconWait::result();
    if (!parcel_->was_resumed) {
      throw_state_error("an awaitable destroyed its waiter in place of resuming it");
    }
    return parcel_->contents->result.take();
  }

 private:
  explicit ForeignWait(Ref<Parcel> parcel) noexcept
      : BeaconWait(Request{parcel.get()}), parcel_(std::move(parcel)) {}

  static Proxy await_in_proxy(ProxyEnd& /*end*/, Contents& contents) {
    decltype(auto) awaiter = detail::awaiter_of(std::forward<X>(contents.awaitable));
    if constexpr (std::is_void_v<Result>) {
      co_await Borrowed(awaiter);
    } else {
      contents.result.set(co_await Borrowed(awaiter));
    }
  }

  Ref<Parcel> parcel_;
};

}  // namespace solo::detail

SOLO_END_COROUTINES
