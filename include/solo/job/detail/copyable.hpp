#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>
#include <variant>

// A standard container claims that it can be copied whatever it holds, and so does a struct that
// has one as a member. Trying the copy is then a compile error, so we look inside first.

namespace solo::detail {

/// Whether copying a `T` compiles. `Outer` are the types that it lies within, so that the search of
/// a tree ends. A class with private members is taken at its word.
template <class T, class... Outer>
constexpr bool can_copy();

/// Initialises any member of an aggregate. The qualifiers rank these conversions below a member's
/// own converting constructor, and a value above a reference. They are never called.
struct AnyMember {
  template <class M>
  operator M() const&& {
    std::terminate();
  }
  template <class M>
  operator M&() const& {
    std::terminate();
  }
};

/// Initialises only a member that takes anything, such as a `std::any`.
struct NoMember {};

/// Initialises that, or a member that cannot be copied and is not a reference.
template <class... Outer>
struct UncopyableMember {
  template <class M>
    requires(!can_copy<std::remove_cv_t<M>, UncopyableMember, Outer...>())
  operator M() const&& {
    std::terminate();
  }
  template <class M>
  operator M&() const& = delete;
};

/// Whether the aggregate takes that many initialisers, of which the one at `At` is a `Member`.
template <class T, class Member = AnyMember, std::size_t At = 0, std::size_t... I>
constexpr bool is_made_of(std::index_sequence<I...> /*members*/) {
  return requires { T{std::declval<std::conditional_t<I == At, Member, AnyMember>>()...}; };
}

template <class T, class Member, std::size_t At, class Members>
concept HasMember = is_made_of<T, Member, At>(Members()) && !is_made_of<T, NoMember, At>(Members());

/// Each element of an array counts as a member.
inline constexpr std::size_t max_members_seen = 64;

/// The most initialisers that an aggregate takes, or zero if there is no telling.
template <class T, std::size_t Next = 1, std::size_t Found = 0>
constexpr std::size_t count_members() {
  if constexpr (Next > max_members_seen) {
    return Found;
  } else if constexpr (is_made_of<T>(std::make_index_sequence<Next>())) {
    return count_members<T, Next + 1, Next>();
  } else if constexpr (Found == 0) {
    return count_members<T, Next + 1>();
  } else {
    return Found;
  }
}

/// A container, an adaptor or an optional. Pointers and iterators have a `value_type` too.
template <class T>
concept HoldsValues = requires { typename T::value_type; } &&
                      (requires(T& range) { range.begin(); } ||
                       requires { typename T::container_type; } ||
                       requires(T& optional) { optional.has_value(); });

template <class T, class... Outer>
constexpr bool can_copy() {
  if constexpr ((std::same_as<T, Outer> || ...) || !requires { sizeof(T); }) {
    return true;
  } else if constexpr (!std::is_copy_constructible_v<T>) {
    return false;
  } else if constexpr (std::is_trivially_copy_constructible_v<T>) {
    return true;
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (can_copy<std::remove_cv_t<std::variant_alternative_t<I, T>>, T, Outer...>() && ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (HoldsValues<T>) {
    return can_copy<std::remove_cv_t<typename T::value_type>, T, Outer...>();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (can_copy<std::remove_cv_t<std::tuple_element_t<I, T>>, T, Outer...>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (std::is_aggregate_v<T>) {
    using Members = std::make_index_sequence<count_members<T>()>;
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return !(HasMember<T, UncopyableMember<T, Outer...>, I, Members> || ...);
    }(Members());
  } else {
    return true;
  }
}

template <class T>
concept Copyable = std::is_void_v<T> || can_copy<std::remove_cv_t<T>>();

}  // namespace solo::detail
