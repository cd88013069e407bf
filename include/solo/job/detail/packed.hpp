#pragma once

#include <tuple>

namespace solo::detail {

/// What a wait gives for the arguments of a callback: nothing, the one, or a tuple.
template <class... Values>
struct Packed {
  using type = std::tuple<Values...>;
};
template <class Value>
struct Packed<Value> {
  using type = Value;
};
template <>
struct Packed<> {
  using type = void;
};

}  // namespace solo::detail
