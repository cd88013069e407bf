#include "solo/job/detail/route.hpp"

#include <mutex>

#include "solo/job/cancelled.hpp"
#include "solo/job/reasons.hpp"

namespace solo::detail {
namespace {

constinit std::atomic<RouteFinder> offered_routes = nullptr;

Ref<Route> framework_route(Guest& guest, const Loop* host) {
  const RouteFinder finder = offered_routes.load(std::memory_order_acquire);
  return finder != nullptr ? finder(guest, host) : nullptr;
}

/// A route that begins with a turn of its own on a loop, and so outside every step of a job.
class TurnRoute : public Route, Work, Message {
 public:
  void wake() noexcept override {
    if (loop_->is_own_thread()) return ask_for_turn();
    retain();
    loop_->send(*this);
  }

 protected:
  TurnRoute(Guest& guest, LoopCore& loop) noexcept : Route(guest), loop_(loop) {}

  virtual void take_turn() = 0;
  void ask_for_turn() noexcept {
    if (Work::is_linked()) return;
    retain();
    loop_->post(*this);
  }

  const Ref<LoopCore> loop_;

 private:
  void run() noexcept final {
    const auto self = Ref<TurnRoute>::adopt(this);
    try {
      take_turn();
    } catch (...) {
      loop_->report_uncaught(Failed(std::current_exception()));
    }
  }
  void deliver() noexcept final { run(); }
  void discard() noexcept final { run(); }
};

class LoopRoute final : public TurnRoute, Resident {
 public:
  LoopRoute(Guest& guest, LoopCore& loop, bool expects)
      : TurnRoute(guest, loop), shortcut_(framework_route(guest, loop.host())), expects_(expects) {
    loop.add(*this);
    if (expects_) loop.begin_expecting(Expecting::event);
  }

  void wake() noexcept override { shortcut_ ? shortcut_->wake() : TurnRoute::wake(); }
  void close() noexcept override {
    Route::close();
    List<Resident>::remove(*this);
    if (shortcut_) shortcut_->close();
    if (expects_) loop_->end_expecting(Expecting::event);
  }

 private:
  void evict() noexcept override { ask_for_turn(); }
  /// What was declared after the loop is gone by its end, so the coroutine must not go on as usual.
  void take_turn() override { loop_->is_shut_down() ? give_up() : arrive(); }

  /// By the host's own event loop the coroutine goes on outside any batch, so it may own the loop.
  const Ref<Route> shortcut_;
  const bool expects_;
};

class PostRoute final : public TurnRoute {
 public:
  PostRoute(Guest& guest, LoopCore& source, Callback<void(Callback<void()>)> post) noexcept
      : TurnRoute(guest, source), post_(std::move(post)) {}

  /// A coroutine that is destroyed may take its executor with it, so no call may be under way then.
  void close() noexcept override {
    if (!is_awaited()) return;
    const std::lock_guard lock(posting_);
    Route::close();
  }

 private:
  void take_turn() override {
    const std::lock_guard lock(posting_);
    if (is_awaited()) post_([self = Ref(this)] { self->arrive(); });
  }

  std::recursive_mutex posting_;
  const Callback<void(Callback<void()>)> post_;
};

Cancelled shutdown_of_guest() { return Cancelled(ShutdownCancelReason()); }

}  // namespace

void Route::arrive(const std::exception_ptr& error) {
  Guest* const guest = guest_.exchange(nullptr, std::memory_order_acq_rel);
  if (guest == nullptr) return;
  guest->leave();
  guest->error_ = error;
  guest->coroutine_.resume();
}

void Route::give_up() noexcept {
  try {
    arrive(std::make_exception_ptr(shutdown_of_guest()));
  } catch (const Cancelled&) {
    // The coroutine has let out the news of its own end.
  } catch (...) {
    print_uncaught(Failed(std::current_exception()));
  }
}

void throw_shutdown() { throw shutdown_of_guest(); }

Ref<Route> route_to(Guest& guest, LoopCore& loop, bool expects) {
  loop.require_own_thread();
  if (loop.is_shut_down()) throw_shutdown();
  return make_ref<LoopRoute>(guest, loop, expects);
}

// The job's own loop is no answer even if it is this thread's now, since it may be handed over.
Ref<Route> route_to_this_thread(Guest& guest) {
  if (LoopCore* const running = this_thread().loop) return route_to(guest, *running, true);
  if (Ref<Route> route = framework_route(guest, nullptr)) return route;
  throw WrongThread(
      "solo has no way to resume this coroutine on its own thread: co_await job.resume_on(loop), "
      "or job.resume_on(post) with a function that posts to the coroutine's executor");
}

Ref<Route> route_through(Guest& guest, LoopCore& source, Callback<void(Callback<void()>)> post) {
  return make_ref<PostRoute>(guest, source, std::move(post));
}

RouteOffer::RouteOffer(RouteFinder finder) noexcept {
  RouteFinder vacant = nullptr;
  is_taken_ = offered_routes.compare_exchange_strong(vacant, finder);
}

RouteOffer::~RouteOffer() {
  if (is_taken_) offered_routes = nullptr;
}

}  // namespace solo::detail
