#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "solo/job/run_all.hpp"

// How the value of `ctx.race` is taken from the branch that won.

namespace solo::detail {

inline std::size_t winner_of(std::span<const Ref<JobCore>> branches) noexcept {
  std::size_t index = 0;
  while (!branches[index]->is_committed) ++index;
  return index;
}

/// For branches that all give a `T`.
template <class T>
struct WinnerOf {
  static auto collect(std::span<const Ref<JobCore>> branches) {
    if constexpr (std::is_void_v<T>) {
      return winner_of(branches);
    } else {
      return element_of<T>(branches[winner_of(branches)]);
    }
  }
};

template <class... T>
struct VariantOf {
  using Result = std::variant<Element<T>...>;

  template <std::size_t Index = 0>
  static Result collect(std::span<const Ref<JobCore>> branches) {
    if constexpr (Index + 1 < sizeof...(T)) {
      if (!branches[Index]->is_committed) return collect<Index + 1>(branches);
    }
    using Value = std::tuple_element_t<Index, std::tuple<std::type_identity<T>...>>;
    return Result(std::in_place_index<Index>, element_of<typename Value::type>(branches[Index]));
  }
};

template <class First, class... Rest>
using RaceOf = std::conditional_t<(std::is_same_v<First, Rest> && ...), WinnerOf<First>,
                                  VariantOf<First, Rest...>>;

}  // namespace solo::detail
