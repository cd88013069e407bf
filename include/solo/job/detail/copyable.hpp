#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <variant>

namespace solo::detail {

/// Whether copying a `T` compiles. Standard containers claim that it does whatever they hold, so
/// this looks inside them, and inside tuples and variants of them.
template <class T>
constexpr bool can_copy() {
  if constexpr (!std::is_copy_constructible_v<T>) {
    return false;
  } else if constexpr (std::is_trivially_copy_constructible_v<T>) {
    return true;
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (can_copy<std::variant_alternative_t<I, T>>() && ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (can_copy<std::remove_cv_t<std::tuple_element_t<I, T>>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (requires { typename T::value_type; }) {
    using Element = std::remove_cv_t<typename T::value_type>;
    if constexpr (std::is_void_v<Element> || std::same_as<Element, T>) {
      return true;
    } else {
      return can_copy<Element>();
    }
  } else {
    return true;
  }
}

template <class T>
concept Copyable = std::is_void_v<T> || can_copy<T>();

}  // namespace solo::detail
