#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/loop/detail/loop_core.hpp"

// How a coroutine of another library, which has no fiber, is resumed where it belongs.

namespace solo::detail {

class Guest;

/// The way back to a guest's thread. It is made and closed there, and may outlive the guest.
class SOLO_API Route : public SharedCounted {
 public:
  /// Has the guest resumed soon, never inside this call. From any thread, until `close`.
  virtual void wake() noexcept = 0;
  /// The guest has stopped waiting. Called once.
  virtual void close() noexcept { guest_.store(nullptr, std::memory_order_release); }

 protected:
  explicit Route(Guest& guest) noexcept : guest_(&guest) {}

  bool is_awaited() const noexcept { return guest_.load(std::memory_order_acquire) != nullptr; }
  /// Resumes the guest if it still waits, with `error` thrown in place of the result. Whatever its
  /// coroutine lets out comes out of this call.
  void arrive(const std::exception_ptr& error = nullptr);
  /// The same with `Cancelled(shutdown)`, for when what the guest runs on is being destroyed.
  void give_up() noexcept;

 private:
  std::atomic<Guest*> guest_;
};

[[noreturn]] SOLO_API void throw_shutdown();

/// To a turn of `loop`, which is this thread's. One that `expects` keeps the loop running.
SOLO_API Ref<Route> route_to(Guest& guest, LoopCore& loop, bool expects);
/// To the loop that is running on this thread, or else to its framework's. Throws `WrongThread` if
/// there is neither.
SOLO_API Ref<Route> route_to_this_thread(Guest& guest);
/// Wherever `post` sends its argument. It is called on a turn of `source`, the job's loop.
SOLO_API Ref<Route> route_through(Guest& guest, LoopCore& source,
                                  Callback<void(Callback<void()>)> post);

/// Gives a route through a framework's event loop on this thread, or null. If there is a `host`,
/// only if that is the framework's.
using RouteFinder = Ref<Route> (*)(Guest& guest, const Loop* host);

/// Offers a framework's routes to the whole process for as long as it lives.
class SOLO_API RouteOffer : Pinned {
 public:
  explicit RouteOffer(RouteFinder finder) noexcept;
  ~RouteOffer();

 private:
  bool is_taken_;
};

/// A promise that says where its coroutine runs and how it is cancelled, as Boost.Cobalt's do.
template <class Promise>
concept RunsOnAsio = requires(Promise& promise) {
  promise.get_executor();
  promise.get_cancellation_slot();
};

/// The Asio component specialises it for its cancellation slot, with a static `make`.
template <class Slot>
struct ExecutorRoutes {
  static_assert(never<Slot>,
                "to await a job in a coroutine that runs on Asio, include <solo/asio.hpp>; "
                "for Boost.Asio, include it after Boost's headers or define SOLO_BOOST_ASIO");
};

/// What the awaiters for other libraries' coroutines share. It may be moved until it suspends.
class Guest {
 public:
  Guest& operator=(Guest&&) = delete;

 protected:
  Guest() = default;
  Guest(Guest&& /*unsuspended*/) noexcept {}
  ~Guest() = default;

  /// After it, nothing calls `wake` any more.
  virtual void stop_listening() noexcept = 0;

  /// Goes back by the coroutine's executor if it has one, and else by what `fallback` makes.
  template <class Promise, class F>
  void plan_return(std::coroutine_handle<Promise> coroutine, F fallback) {
    if constexpr (RunsOnAsio<Promise>) {
      auto slot = coroutine.promise().get_cancellation_slot();
      set_return(coroutine, ExecutorRoutes<decltype(slot)>::make(
                                *this, coroutine.promise().get_executor(), slot));
    } else {
      set_return(coroutine, fallback());
    }
  }
  void set_return(std::coroutine_handle<> coroutine, Ref<Route> route) noexcept {
    coroutine_ = coroutine;
    route_ = std::move(route);
  }

  /// The guest may be resumed, and gone, before the call returns.
  void wake() const noexcept { Ref(route_)->wake(); }
  /// Ends the wait, if there is one. The most derived destructor calls it.
  void leave() noexcept {
    if (!route_) return;
    stop_listening();
    std::exchange(route_, nullptr)->close();
  }
  void rethrow_if_cut_short() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  friend class Route;

  std::coroutine_handle<> coroutine_;
  Ref<Route> route_;
  std::exception_ptr error_;
};

}  // namespace solo::detail
