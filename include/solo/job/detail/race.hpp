#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "solo/job/run_all.hpp"

// How the value of `ctx.race` is taken from the branch that won.

namespace solo::detail {

/// For branches that all give a `T`.
template <class T>
struct WinnerOf {
  static auto collect(const Group& race) {
    if constexpr (std::is_void_v<T>) {
      return race.winner();
    } else {
      return element_of<T>(race.branches()[race.winner()]);
    }
  }
};

template <class... T>
struct VariantOf {
  using Result = std::variant<Element<T>...>;

  template <std::size_t Index = 0>
  static Result collect(const Group& race) {
    if constexpr (Index + 1 < sizeof...(T)) {
      if (race.winner() != Index) return collect<Index + 1>(race);
    }
    using Value = std::tuple_element_t<Index, std::tuple<std::type_identity<T>...>>;
    return Result(std::in_place_index<Index>,
                  element_of<typename Value::type>(race.branches()[Index]));
  }
};

template <class First, class... Rest>
using RaceOf = std::conditional_t<(std::is_same_v<First, Rest> && ...), WinnerOf<First>,
                                  VariantOf<First, Rest...>>;

}  // namespace solo::detail
