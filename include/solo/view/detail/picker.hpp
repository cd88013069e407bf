#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/loop/callback.hpp"

namespace solo::detail {

template <class F, class S>
using Selected = std::remove_cvref_t<std::invoke_result_t<const F&, const S&>>;

template <class F, class S>
concept SelectorOf = std::invocable<const F&, const S&> && std::is_object_v<Selected<F, S>>;

/// The default test of whether a selected value has changed.
struct Differs {
  template <class T>
  bool operator()(const T& accepted, const T& fresh) const {
    static_assert(
        requires { static_cast<bool>(accepted == fresh); },
        "a selected value needs ==, or else pass changed(accepted, fresh)");
    return !static_cast<bool>(accepted == fresh);
  }
};

/// A selector with its test of change.
template <class S, class T>
struct Picker {
  template <class F, class Changed>
  Picker(F selector, Changed test)
      : select([selector = std::move(selector)](const S& state) -> T {
          return std::invoke(selector, state);
        }),
        changed(std::move(test)) {}

  /// Selects from `state`, and returns whether that has replaced `accepted`.
  bool refresh(const S& state, std::optional<T>& accepted) const {
    T fresh = select(state);
    if (accepted && !changed(*accepted, fresh)) return false;
    accepted.emplace(std::move(fresh));
    return true;
  }

  Callback<T(const S&)> select;
  Callback<bool(const T&, const T&)> changed;
};

}  // namespace solo::detail
