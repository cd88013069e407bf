#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "solo/loop/detail/ref.hpp"
#include "solo/loop/errors.hpp"

namespace solo {

namespace detail {

/// Whether it is a null pointer or an empty `std::function`.
template <class F>
bool is_null_callable(const F& callable) {
  if constexpr (std::is_constructible_v<F, std::nullptr_t> && std::is_constructible_v<bool, F>) {
    return !static_cast<bool>(callable);
  } else {
    return false;
  }
}

}  // namespace detail

template <class Signature>
class Callback;

/// An owned callable, or none. Unlike `std::function` it takes move-only callables, and its copies
/// share one callable.
template <class R, class... Args>
class Callback<R(Args...)> {
 public:
  Callback() = default;
  Callback(std::nullptr_t) noexcept {}
  /// Owns the callable. An empty `std::function` or a null pointer is none.
  template <class F>
    requires(!std::derived_from<F, Callback> && std::is_invocable_r_v<R, F&, Args...>)
  Callback(F callable) {
    if (detail::is_null_callable(callable)) return;
    target_ = detail::make_ref<Holder<F>>(std::move(callable));
  }

  explicit operator bool() const noexcept { return static_cast<bool>(target_); }
  /// Calls it. A state error if there is none.
  R operator()(Args... args) const {
    if (!target_) detail::throw_state_error("an empty Callback was called");
    return target_->call(std::forward<Args>(args)...);
  }

 private:
  struct Target : detail::SharedCounted {
    virtual R call(Args... args) = 0;
  };
  template <class F>
  struct Holder final : Target {
    explicit Holder(F&& held) : callable(std::move(held)) {}
    R call(Args... args) override { return static_cast<R>(callable(std::forward<Args>(args)...)); }
    F callable;
  };

  detail::Ref<Target> target_;
};

}  // namespace solo
