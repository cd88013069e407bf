#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/job_calls.hpp"
#include "solo/job/release.hpp"

// What join, abandonable and uncancellable share. The typed part only performs the action and
// stores its result; a compiled driver applies the rules.

SOLO_BEGIN_COROUTINES

namespace solo::detail {

struct Action {
  /// Performs the action and stores its result.
  Task<> perform;
  /// Owns that result, if there is a release.
  Ref<Registration> release;
  /// It is a standard awaitable, which nothing can stop.
  bool is_foreign = false;
};

using ActionDriver = Task<> (*)(JobCore&, Action&);

SOLO_API Task<> drive_join(JobCore& job, Action& action);
SOLO_API Task<> drive_abandonable(JobCore& job, Action& action);
SOLO_API Task<> drive_uncancellable(JobCore& job, Action& action);

/// Runs `work` beside the job, which neither awaits nor cancels it.
SOLO_API void start_unattended(JobCore& job, Ref<Registration> work);

/// How an action passed as `X&&` is kept: a standard awaitable that the caller has named is
/// borrowed, as `co_await` would, and so is one that cannot be moved. All else is owned.
template <class X>
using Kept = std::conditional_t<!FrameAware<X> && !Adaptable<X> && StandardAwaitable<X> &&
                                    (std::is_reference_v<X> || !std::is_move_constructible_v<X>),
                                X&&, Plain<X>>;

template <class X>
Kept<X> keep_action(X&& action) {
  if constexpr (is_task<Plain<X>>) {
    return static_cast<Plain<X>&&>(action);
  } else {
    return std::forward<X>(action);
  }
}

template <class K>
struct ActionTraits {
  static_assert(std::invocable<K&>, "an action is an awaitable, or a callable with no parameters");
  using Returned = std::invoke_result_t<K&>;
  using Result = Eventual<Returned>;
};
template <Awaitable K>
struct ActionTraits<K> {
  using Returned = K;
  using Result = Awaited<K>;
};

template <class F>
decltype(auto) call_action(F& action) {
  if constexpr (ReturnsTask<F>) {
    return detail::call_for_task(action);
  } else {
    return action();
  }
}

template <class K, class Store>
Task<> perform(std::remove_reference_t<K>& action, Store& store) {
  using Shape = ActionTraits<K>;
  constexpr bool is_void = std::is_void_v<typename Shape::Result>;
  if constexpr (Awaitable<K>) {
    if constexpr (is_void) {
      co_await static_cast<K&&>(action);
    } else {
      store.set(co_await static_cast<K&&>(action));
    }
  } else if constexpr (Awaitable<typename Shape::Returned>) {
    auto&& awaitable = detail::call_action(action);
    using Bound = std::conditional_t<std::is_reference_v<typename Shape::Returned>,
                                     typename Shape::Returned, Plain<typename Shape::Returned>&&>;
    if constexpr (is_void) {
      co_await static_cast<Bound>(awaitable);
    } else {
      store.set(co_await static_cast<Bound>(awaitable));
    }
  } else {
    co_await Pace();
    if constexpr (is_void) {
      action();
    } else {
      store.set(action());
    }
  }
  co_return;
}

template <class K>
inline constexpr bool is_foreign_action = [] {
  using Returned = typename ActionTraits<K>::Returned;
  return !FrameAware<Returned> && !Adaptable<Returned> && StandardAwaitable<Returned>;
}();

template <class K>
Task<typename ActionTraits<K>::Result> act(ActionDriver driver, Ref<JobCore> job, K kept) {
  Slot<typename ActionTraits<K>::Result> result;
  Action action{detail::perform<K>(kept, result), nullptr, is_foreign_action<K>};
  std::exception_ptr error = co_await Settled(driver(*job, action));
  if (error) co_await FailWith(std::move(error));
  co_return result.take();
}

template <class K, class F, class T = std::remove_cvref_t<typename ActionTraits<K>::Result>>
Task<std::add_lvalue_reference_t<T>> act(ActionDriver driver, Ref<JobCore> job, K kept,
                                         Release<F> release) {
  const auto owned = make_ref<OwnedValue<T, F>>(*job, std::move(release));
  Action action{detail::perform<K>(kept, *owned), owned, is_foreign_action<K>};
  std::exception_ptr error = co_await Settled(driver(*job, action));
  if (error) co_await FailWith(std::move(error));
  co_return owned->take();
}

template <class X, class... R>
auto make_action(ActionDriver driver, JobCore& job, X&& action, R&&... release) {
  static_assert(sizeof...(R) <= 1, "a wait takes one release: either dispose or discard");
  return checked<X, R...>(act<Kept<X>>(driver, Ref<JobCore>(job),
                                       detail::keep_action(std::forward<X>(action)),
                                       Plain<R>(std::forward<R>(release))...));
}

}  // namespace solo::detail

SOLO_END_COROUTINES
