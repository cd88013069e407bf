#pragma once

#include <cstddef>
#include <memory>
#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "solo/loop/detail/link_check.hpp"
#include "solo/loop/detail/platform.hpp"

// g++ 12 has two faults in an expression that holds a co_await.
//
// It destroys the members of an aggregate or lambda temporary twice. On that compiler alone, a call
// that is given such a temporary there does not compile. A call that takes a source location does
// this through `Site`, which leaves its type as it is on any compiler. The others return an
// `Unbound<X>`: an X whose rvalue cannot be awaited.
//
// It also runs both arms of a ?: that makes an object, copies the bytes of the chosen one,
// and destroys that copy too. So a task or a handle remembers its own address.

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#define SOLO_OLD_GCC 1
#else
#define SOLO_OLD_GCC 0
#endif

// Remembering the address changes the size of handles. So an installation records what its library
// was built with, for programs that another compiler builds.
#if __has_include("installed_layout.hpp")
#include "installed_layout.hpp"
#elif !defined(SOLO_SPOT_BYTE_COPIES)
#define SOLO_SPOT_BYTE_COPIES SOLO_OLD_GCC
#endif

#if SOLO_SPOT_BYTE_COPIES
#define SOLO_HANDLES handles_of_gcc_12
#else
#define SOLO_HANDLES plain_handles
#endif
SOLO_REQUIRE_OF_LIBRARY(SOLO_HANDLES);

namespace solo {
namespace detail {

inline constexpr bool is_old_gcc = SOLO_OLD_GCC != 0;

template <class X>
class Unbound;

template <class X>
struct Unwrap {
  using type = X;
};
template <class X>
struct Unwrap<Unbound<X>> {
  using type = X;
};

/// `X` without reference, `const` and `Unbound`.
template <class X>
using Plain = typename Unwrap<std::decay_t<X>>::type;

/// Stands for a call's options among the arguments of `Checked` or `Site`.
struct BracedOptions {};

/// GCC spells the type of a lambda `<lambda(PARAMETERS)>`.
template <class T>
constexpr bool is_lambda_with_captures() {
  return !std::is_move_assignable_v<T> && std::string_view(SOLO_SIGNATURE).ends_with(")>]");
}

/// Whether an argument deduced as `Arg&&` is such a temporary, or was made from one.
template <class Arg>
concept Miscompiled =
    is_old_gcc && std::is_class_v<Arg> &&
    (std::is_same_v<Arg, BracedOptions> || !std::is_same_v<Plain<Arg>, std::remove_cv_t<Arg>> ||
     (!std::is_trivially_destructible_v<Arg> &&
      (std::is_aggregate_v<Arg> || is_lambda_with_captures<Arg>())));

/// What a call that takes `Args&&...` returns in place of an `X`.
template <class X, class... Args>
using Checked = std::conditional_t<(Miscompiled<Args> || ...), Unbound<X>, X>;

template <class Arg>
constexpr void refuse_if_unbound() {
  static_assert(!std::is_class_v<Arg> || std::is_same_v<Plain<Arg>, std::remove_cv_t<Arg>>,
                "g++ 12 miscompiles options, and a lambda or aggregate that owns "
                "something, written inside a co_await expression: bind it to a variable first");
}

template <class X>
class Unbound : public X {
 public:
  using X::X;
  Unbound(X value) noexcept(std::is_nothrow_move_constructible_v<X>) : X(std::move(value)) {}

  // The same refusal for coroutines of other libraries.
  template <class Y = X>
  auto operator co_await() const& -> decltype(std::declval<const Y&>().operator co_await()) {
    return Y::operator co_await();
  }
  template <class Y = X>
  auto operator co_await() && -> decltype(std::declval<const Y&>().operator co_await()) {
    refuse_if_unbound<Unbound<Y>>();
    return Y::operator co_await();
  }
};

/// Text as a template argument, where the compiler prints it.
template <std::size_t Size>
struct Advice {
  constexpr Advice(const char (&words)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = words[i];
  }
  char text[Size]{};
};

template <bool IsMiscompiled>
struct CallSite : std::source_location {};

#if SOLO_OLD_GCC
/// That compiler keeps each temporary of a co_await expression in a struct, the frame, and a
/// flexible array is an error anywhere but at the end of a struct. So two temporaries of this type
/// fail to compile in such an expression, and nowhere else.
template <Advice>
struct NotInCoAwait {
  NotInCoAwait() noexcept : first() {}
  char first;
  __extension__ char refused[];
};

template <>
struct CallSite<true> {
  using Trap = NotInCoAwait<
      "g++ 12 miscompiles options, and a lambda or aggregate that owns something, written "
      "inside a co_await expression of this coroutine: bind it to a variable first">;

  static std::source_location current(
      const Trap& /*one*/ = Trap(), const Trap& /*two*/ = Trap(),
      std::source_location where = std::source_location::current()) noexcept {
    return where;
  }
};
#endif

/// `Site<Args...>::current()` is `std::source_location::current()` as the default argument of a
/// call that takes `Args&&...`, and refuses that call where it would be miscompiled.
template <class... Args>
using Site = CallSite<(Miscompiled<Args> || ...)>;
/// The same for a call that takes options.
using OptionsSite = Site<BracedOptions>;

template <class T>
struct Moved {
  operator T&&() const noexcept { return std::move(*variable); }
  T* variable;
};

}  // namespace detail

/// `std::move(variable)` for `co_yield` and `Channel::send`. With g++ 12 those refuse a
/// moved aggregate, since they cannot tell it from a temporary.
template <class T>
detail::Moved<T> moved(T& variable) noexcept {
  return {std::addressof(variable)};
}

}  // namespace solo
