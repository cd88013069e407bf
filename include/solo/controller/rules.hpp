#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/controller/detail/working_type.hpp"
#include "solo/job/detail/body.hpp"

namespace solo {

namespace detail {

using AnyRule = Callback<bool(const StateCell&)>;
/// It gives null for "unchanged".
template <class Cause>
using AnyHandler = Callback<Ref<StateCell>(const StateCell&, const Cause&)>;

}  // namespace detail

/// A `can_start` or `keep_while`: a callable that takes the working type, or the whole state, and
/// says whether the job may run.
template <class S, class W>
class Rule {
 public:
  Rule() = default;
  Rule(std::nullptr_t) noexcept {}
  /// Owns the callable. An empty `std::function` or a null pointer is no rule.
  template <class F>
    requires(!std::same_as<F, Rule>)
  Rule(F rule) {
    using Seen =
        std::conditional_t<std::same_as<std::remove_cvref_t<detail::FirstParameter<F>>, S>, S, W>;
    constexpr bool fits = std::is_invocable_r_v<bool, F&, const detail::View<S, Seen>&>;
    static_assert(fits, "a rule takes the body's working type by const reference and returns bool");
    if constexpr (fits) {
      if (detail::is_null_callable(rule)) return;
      core_ = [rule = std::move(rule)](const detail::StateCell& state) mutable -> bool {
        return rule(detail::view_of<Seen>(detail::value_in<S>(state)));
      };
    }
  }

 private:
  friend struct detail::Access;

  detail::AnyRule core_;
};

/// An `if_failed` or `if_cancelled`: a callable that takes the state and the `Cause`, and returns
/// the next state, or `std::nullopt` to write nothing.
template <class S, class Cause>
class StateHandler {
 public:
  StateHandler() = default;
  StateHandler(std::nullptr_t) noexcept {}
  /// Owns the callable. An empty `std::function` or a null pointer is no handler.
  template <class F>
    requires(!std::same_as<F, StateHandler>)
  StateHandler(F handler) {
    constexpr bool fits = std::is_invocable_r_v<std::optional<S>, F&, const S&, const Cause&>;
    static_assert(fits,
                  "a state handler takes the whole state and the Failed or Cancelled, both by "
                  "const reference, and returns std::optional of the state");
    if constexpr (fits) {
      if (detail::is_null_callable(handler)) return;
      core_ = [handler = std::move(handler)](
                  const detail::StateCell& state,
                  const Cause& cause) mutable -> detail::Ref<detail::StateCell> {
        std::optional<S> next = handler(detail::value_in<S>(state), cause);
        if (!next) return nullptr;
        return detail::make_cell<S>(std::move(*next));
      };
    }
  }

 private:
  friend struct detail::Access;

  detail::AnyHandler<Cause> core_;
};

}  // namespace solo
