#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/action.hpp"
#include "solo/job/run.hpp"
#include "solo/job/run_all.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {
namespace detail {

/// Runs `action` on a fiber of its own, and sets `is_in_time` if it ran to its end.
SOLO_API Task<> drive_timeout(Duration limit, Task<> action, bool& is_in_time);

template <class T>
struct InTime {
  using type = std::optional<T>;
};
template <class T>
struct InTime<T&> {
  using type = std::optional<std::reference_wrapper<T>>;
};
template <>
struct InTime<void> {
  using type = bool;
};

template <class X>
inline constexpr bool is_future_of_children = false;
template <class T>
inline constexpr bool is_future_of_children<Run<T>> = true;
template <class T, class F>
inline constexpr bool is_future_of_children<ReleasedRun<T, F>> = true;
template <class Values>
inline constexpr bool is_future_of_children<RunAll<Values>> = true;

/// The action is in this frame, which an abandoned part of it can keep after the timeout.
template <class K, class Store>
Task<> perform_owned(K action, Store& store) {
  co_await FailWith(co_await Settled(detail::perform<K>(action, store)));
}

template <class K, class T = typename ActionTraits<K>::Result>
Task<typename InTime<T>::type> within(Duration limit, K action) {
  static_assert(!is_future_of_children<Plain<typename ActionTraits<K>::Returned>>,
                "with_timeout cannot stop a child, which is always awaited to its end: "
                "give the child the option .timeout");
  Slot<T> result;
  bool is_in_time = false;
  Task<> performing = perform_owned<K>(static_cast<K&&>(action), result);
  std::exception_ptr error =
      co_await Settled(drive_timeout(limit, std::move(performing), is_in_time));
  if (error) co_await FailWith(std::move(error));
  if constexpr (std::is_void_v<T>) {
    co_return is_in_time;
  } else {
    if (!is_in_time) co_return std::nullopt;
    co_return typename InTime<T>::type(std::in_place, result.take());
  }
}

}  // namespace detail

/// A task that awaits an action for at most `limit`, and gives its result in a `std::optional`, or
/// `true` if it has none. Errors pass through.
///
/// When time runs out the action's wait is stopped as a cancellation would stop it, the result is
/// empty, and the job goes on. A value that comes in the same instant, or before that wait has
/// stopped, is delivered. So a wait that cannot be stopped outlasts the limit, unless it is inside
/// `ctx.abandonable`, where it must not borrow the caller's locals.
template <class Rep, class Period, class X>
auto with_timeout(std::chrono::duration<Rep, Period> limit, X&& action) {
  return detail::checked<X>(detail::within<detail::Kept<X>>(
      to_duration(limit), detail::keep_action(std::forward<X>(action))));
}

}  // namespace solo

SOLO_END_COROUTINES
