#pragma once

#include <memory>
#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "solo/job/cancelled.hpp"
#include "solo/job/options.hpp"

// GCC before 12.3 destroys the members of an aggregate or lambda temporary twice if it is made
// inside a co_await expression. On that compiler alone, a call that was given such a temporary
// returns an Unbound<X>: an X whose rvalue cannot be awaited.

namespace solo {

class AnyJob;

namespace detail {

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ * 100 + __GNUC_MINOR__ < 1203
inline constexpr bool is_old_gcc = true;
#else
inline constexpr bool is_old_gcc = false;
#endif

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

/// Stands for a call's options among the arguments of `Checked`.
struct BracedOptions {};

/// GCC spells the type of a lambda `<lambda(PARAMETERS)>`.
template <class T>
constexpr bool is_lambda_with_captures() {
  return !std::is_move_assignable_v<T> && std::string_view(__PRETTY_FUNCTION__).ends_with(")>]");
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
                "g++ before 12.3 miscompiles options, and a lambda or aggregate that owns "
                "something, written inside a co_await expression: bind it to a variable first");
}

template <class X>
class Unbound : public X {
 public:
  using X::X;
  Unbound(X value) noexcept(std::is_nothrow_move_constructible_v<X>) : X(std::move(value)) {}
};

/// What the members of a temporary handle give is unbound too.
template <class X>
  requires std::is_base_of_v<AnyJob, X>
class Unbound<X> : public X {
  using Where = std::source_location;

  template <class Y>
  static Unbound<Plain<Y>> unbound(Y result) {
    return result;
  }

 public:
  Unbound() = default;
  Unbound(X value) noexcept : X(std::move(value)) {}

  [[nodiscard]] auto value() const& { return X::value(); }
  [[nodiscard]] auto value() && { return unbound(X::value()); }
  [[nodiscard]] auto done() const& { return X::done(); }
  [[nodiscard]] auto done() && { return unbound(X::done()); }
  auto cancel(AnyReason reason = {}, Where where = Where::current()) const& {
    return X::cancel(std::move(reason), where);
  }
  auto cancel(AnyReason reason = {}, Where where = Where::current()) && {
    return unbound(X::cancel(std::move(reason), where));
  }
  auto shared(Where where = Where::current()) const& { return X::shared(where); }
  auto shared(Where where = Where::current()) && { return unbound(X::shared(where)); }
  auto shared(FollowerOptions options, Where where = Where::current()) const& {
    return X::shared(std::move(options), where);
  }
  template <class F>
  auto then(F&& body, Where where = Where::current()) const& {
    return X::then(std::forward<F>(body), where);
  }
  template <class F>
  auto then(F&& body, Where where = Where::current()) && {
    return unbound(X::then(std::forward<F>(body), where));
  }
  template <class F>
  auto then(FollowerOptions options, F&& body, Where where = Where::current()) const& {
    return X::then(std::move(options), std::forward<F>(body), where);
  }
};

template <class T>
struct Moved {
  operator T&&() const noexcept { return std::move(*variable); }
  T* variable;
};

}  // namespace detail

/// `std::move(variable)` for `co_yield` and `Channel::send`. With g++ before 12.3 those refuse a
/// moved aggregate, since they cannot tell it from a temporary.
template <class T>
detail::Moved<T> moved(T& variable) noexcept {
  return {std::addressof(variable)};
}

}  // namespace solo
