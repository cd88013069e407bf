#pragma once

#include <concepts>
#include <stop_token>
#include <type_traits>

#include "solo/export.hpp"
#include "solo/job/context.hpp"
#include "solo/job/detail/beacon.hpp"
#include "solo/job/detail/locals.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {
namespace detail {

/// A borrowed callable for a pool.
struct BlockingWork {
  void (*call)(void* callable, const std::stop_token& stop);
  void* callable;
  bool can_be_stopped;
};

SOLO_API Ref<Beacon> make_offload(BlockingWork work);

template <class F>
concept TakesStopToken = std::invocable<F&, const std::stop_token&>;

template <class F>
decltype(auto) call_blocking(F& work, const std::stop_token& stop) {
  if constexpr (TakesStopToken<F>) {
    return work(stop);
  } else {
    static_assert(std::invocable<F&>, "offloaded work takes a std::stop_token, or nothing");
    return work();
  }
}

template <class F>
struct Offloader {
  using Result = std::remove_cvref_t<decltype(call_blocking(std::declval<F&>(), {}))>;
  static_assert(!is_task<Result>, "offload takes a plain blocking callable: await a Task directly");

  static Task<Result> run(F work) {
    Slot<Result> result;
    const Ref<Counted> locals = running_locals();
    auto perform = [&](const std::stop_token& stop) {
      const BorrowedLocals borrowed(locals.get());
      if constexpr (std::is_void_v<Result>) {
        call_blocking(work, stop);
      } else {
        result.set(call_blocking(work, stop));
      }
    };
    const Ref<Beacon> done = make_offload({[](void* erased, const std::stop_token& stop) {
                                             (*static_cast<decltype(perform)*>(erased))(stop);
                                           },
                                           &perform, TakesStopToken<F>});
    co_await BeaconWait::Request{done.get()};
    co_return result.take();
  }
};

}  // namespace detail

/// Calls `work`, with a `std::stop_token` if it takes one, on the loop's pool for blocking work,
/// and gives its result or throws its error. It starts when awaited, in any `Task`.
///
/// Cancelling the job stops the token, or withdraws work that has not begun. The job always waits
/// for work that has, and so does the loop's destructor, so `work` may borrow locals. From then on,
/// a call of solo's in the work throws `Cancelled` in place of blocking, and letting that out is no
/// error.
template <class F>
auto offload(F&& work) {
  return detail::checked<F>(detail::Offloader<std::decay_t<F>>::run(std::forward<F>(work)));
}

}  // namespace solo

SOLO_END_COROUTINES
