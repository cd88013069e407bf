#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

#include "solo/controller/detail/state_cell.hpp"
#include "solo/job/detail/scope.hpp"

namespace solo {

/// The working type of a job that can work in any of these alternatives of the state. Such a job
/// sees the whole variant.
template <class... Alternatives>
struct OneOf {};

namespace detail {

/// `W` as a part of `S`. It has no alternatives if it is none.
template <class S, class W>
struct Part {
  static constexpr std::uint64_t alternatives = 0;
  using View = W;
};

template <class S>
struct Part<S, S> {
  static constexpr std::uint64_t alternatives = all_alternatives;
  using View = S;
};

template <class W, class... T>
  requires((int{std::same_as<W, T>} + ... + 0) == 1)
struct Part<std::variant<T...>, W> {
  static_assert(sizeof...(T) <= max_alternatives, "working types need at most 63 alternatives");
  static constexpr std::uint64_t alternatives = [] {
    std::uint64_t bit = 1;
    static_cast<void>(((std::same_as<W, T> || (bit <<= 1U) == 0) || ...));
    return bit;
  }();
  using View = W;

  static std::string name() { return short_name(typeid(W)); }
};

template <class S, class... W>
  requires((Part<S, W>::alternatives != 0 && !std::same_as<S, W>) && ...)
struct Part<S, OneOf<W...>> {
  static constexpr std::uint64_t alternatives = (Part<S, W>::alternatives | ... | 0U);
  using View = S;

  static std::string name() {
    std::string text;
    ((text += (text.empty() ? "" : " or ") + Part<S, W>::name()), ...);
    return text;
  }
};

template <class W, class S>
concept PartOf = Part<S, W>::alternatives != 0;

template <class S, class W>
constexpr bool check_working_type() {
  static_assert(PartOf<W, S>,
                "this working type is not in the controller's state: it must be the state itself, "
                "one of its variant's alternatives, or solo::OneOf some of them");
  return PartOf<W, S>;
}

/// Never destroyed, since a job may be cancelled after the statics have gone.
template <class S, class W>
const std::string& lasting_name_of() {
  static const std::string& name = *new std::string(Part<S, W>::name());
  return name;
}

template <class S, class W>
inline constexpr WorkingType narrow_type{Part<S, W>::alternatives, &lasting_name_of<S, W>};

template <class S, class W>
constexpr const WorkingType& working_type() {
  if constexpr (check_working_type<S, W>() && !std::same_as<S, W>) {
    return narrow_type<S, W>;
  } else {
    return any_state;
  }
}

/// What a job whose working type is `W` sees of the state.
template <class S, class W>
using View = typename Part<S, W>::View;

/// That part of a state which is known to be a `W`.
template <class W, class State>
auto& view_of(State& state) noexcept {
  using S = std::remove_const_t<State>;
  if constexpr (std::same_as<View<S, W>, S>) {
    return state;
  } else {
    return *std::get_if<W>(&state);
  }
}

}  // namespace detail
}  // namespace solo
