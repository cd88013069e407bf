#pragma once

namespace solo {

/// A job ran to its end. `Done<>` has no value.
template <class T = void>
struct Done {
  /// What its body returned.
  /// What its body returned.
  T value;
};
/// A job that gives no value ran to its end.
template <>
struct Done<void> {};
template <class T>
Done(T) -> Done<T>;

}  // namespace solo
