#pragma once

#include <concepts>
#include <type_traits>

namespace solo::detail {

/// Whether `==` on a `T` compiles. Standard containers claim that it does whatever they hold, so
/// this looks inside them.
template <class T>
constexpr bool can_compare() {
  if constexpr (!std::equality_comparable<T>) {
    return false;
  } else if constexpr (requires { typename T::first_type; }) {
    return can_compare<typename T::first_type>() && can_compare<typename T::second_type>();
  } else if constexpr (requires {
                         typename T::allocator_type;
                         requires !std::same_as<typename T::value_type, T>;
                       }) {
    return can_compare<typename T::value_type>();
  } else {
    return true;
  }
}

}  // namespace solo::detail
