#pragma once

#include <concepts>

#include "solo/controller/detail/change_in_place.hpp"

namespace solo {

/// A callable that changes a `T` through a reference and returns nothing. One that takes a copy,
/// and so would change nothing, is not.
template <class F, class T>
concept ChangeOf = requires(F& change, T& value) {
  { change(value) } -> std::same_as<void>;
} && detail::changes_in_place<F, T>();

}  // namespace solo
