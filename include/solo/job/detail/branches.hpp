#pragma once

#include <concepts>
#include <iterator>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/job/detail/body.hpp"
#include "solo/job/job.hpp"
#include "solo/job/timeout.hpp"

// How tasks, other awaitables and callables become the bodies of children.

namespace solo::detail {

/// A callable that takes nothing, as a body.
template <class F>
class BodyWithoutContext {
 public:
  explicit BodyWithoutContext(F callable) : callable_(std::move(callable)) {}

  template <class Context>
  decltype(auto) operator()(const Context& /*unused*/) {
    return callable_();
  }
  const F& user_callable() const noexcept { return callable_; }

 private:
  F callable_;
};

template <class X>
class BodyThatAwaits {
 public:
  explicit BodyThatAwaits(X awaitable) : awaitable_(std::move(awaitable)) {}

  template <class Context>
  X operator()(const Context& /*unused*/) {
    return std::move(awaitable_);
  }

 private:
  X awaitable_;
};

/// A task is moved from, even if it is named, as `co_await` would.
template <class X>
decltype(auto) as_body(X&& work) {
  using Given = Plain<X>;
  static_assert(!JobHandle<X>, "a nursery starts a body or a Task: pass a handle to ctx.start");
  if constexpr (is_task<Given>) {
    static_assert(!std::is_const_v<std::remove_reference_t<X>>,
                  "running a Task uses it up, so it must not be const");
    return BodyThatAwaits<Given>(static_cast<Given&&>(work));
  } else if constexpr (Awaitable<Given>) {
    static_assert(!is_future_of_children<Given>,
                  "this child has started already: pass its handle, without ctx.run");
    return BodyThatAwaits<Given>(std::forward<X>(work));
  } else if constexpr (std::invocable<Given&>) {
    return BodyWithoutContext<Given>(std::forward<X>(work));
  } else {
    return std::forward<X>(work);
  }
}

template <class R>
concept BranchRange = requires(R& range) {
  std::begin(range);
  std::end(range);
};

/// A handle as it is, and anything else as an unstarted job from `context.child`.
template <class Context, class X>
decltype(auto) as_branch(const Context& context, X&& branch, const std::source_location& where) {
  if constexpr (JobHandle<X>) {
    return std::as_const(branch);
  } else {
    return context.child(detail::as_body(std::forward<X>(branch)), where);
  }
}

/// An element of a range is moved from only if it cannot be copied.
template <class X>
decltype(auto) copy_or_move(X& element) noexcept {
  if constexpr (Copyable<std::remove_cv_t<X>>) {
    return (element);
  } else {
    return std::move(element);
  }
}

template <class Context, class X>
using BranchResult = typename Plain<decltype(detail::as_branch(
    std::declval<const Context&>(), std::declval<X>(), {}))>::result_type;

template <class R>
using BranchIn = decltype(detail::copy_or_move(
    std::declval<std::remove_reference_t<decltype(*std::begin(std::declval<R&>()))>&>()));

}  // namespace solo::detail
