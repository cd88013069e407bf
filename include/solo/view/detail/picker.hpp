#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

#include "solo/controller/snapshot.hpp"
#include "solo/controller/transition.hpp"
#include "solo/loop/callback.hpp"
#include "solo/view/detail/accepted.hpp"

namespace solo::detail {

template <class F, class S>
using Selected = std::remove_cvref_t<std::invoke_result_t<const F&, const S&>>;

template <class F, class S>
concept SelectorOf = std::invocable<const F&, const S&> && std::is_object_v<Selected<F, S>>;

/// A selector with its test of change.
template <class S, class T>
struct Picker {
  template <class F, class Changed>
  Picker(F selector, Changed test)
      : select([selector = std::move(selector)](const S& state) -> T {
          return std::invoke(selector, state);
        }),
        changed(std::move(test)),
        tests_equality(std::same_as<Changed, Differs>) {}

  Callback<T(const S&)> select;
  Callback<bool(const T&, const T&)> changed;
  bool tests_equality;
};

/// What a picker has accepted. That may point into its state, as a `string_view` does, so the state
/// is kept with it.
template <class S, class T>
class Picked {
  /// A snapshot of any other would rule out `update`.
  static constexpr bool can_keep_state = std::is_reference_v<decltype(Transition<S>::previous)>;
  static constexpr bool keeps_state =
      can_keep_state && !std::is_arithmetic_v<T> && !std::is_enum_v<T> && !is_table<T>;
  static_assert(can_keep_state || !std::ranges::borrowed_range<T>,
                "a state that cannot be copied is changed in place, under any view of it: select a "
                "value that owns its contents");

 public:
  const T& operator*() const noexcept { return *value_; }
  void reset() noexcept { value_.reset(); }

  /// Selects from `state`, and returns whether that is a change.
  bool refresh(const Picker<S, T>& picker, const Snapshot<S>& state) {
    T fresh = picker.select(*state);
    const bool is_change = !value_ || picker.changed(*value_, fresh);
    // Taking an equal value too lets go of the old state.
    if (!is_change && !(keeps_state && picker.tests_equality)) return false;
    value_.replace(std::move(fresh));
    if constexpr (keeps_state) state_ = state;
    return is_change;
  }

 private:
  std::optional<Snapshot<S>> state_;
  Accepted<T> value_;
};

}  // namespace solo::detail
