#pragma once

#include <concepts>
#include <memory>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/typed_job.hpp"
#include "solo/job/task.hpp"

// How the callables that users pass become tasks and jobs.

SOLO_BEGIN_COROUTINES

namespace solo::detail {

/// Throws if the job, which a callable has returned, is one that nobody has started.
SOLO_API void refuse_unstarted(const AnyJob& returned);

template <class R>
struct Eventually {
  using type = std::remove_cvref_t<R>;
};
template <class R>
  requires Awaitable<Plain<R>>
struct Eventually<R> {
  using type = std::remove_cvref_t<Awaited<Plain<R>>>;
};

/// The value of a callable that returns an `R`: what awaiting that gives, or else the `R` itself.
template <class R>
using Eventual = typename Eventually<R>::type;

/// `co_await HandOver(value)` ends the task if the job owns the value and will move it into its
/// outcome itself.
template <class T>
class HandOver : public Exit<HandOver<T>> {
 public:
  explicit HandOver(T& value) noexcept : value_(std::addressof(value)) {}
  bool await_ready() const noexcept {
    const Frame& frame = *this->frame_;
    return !frame.fiber->owns_values || !frame.fiber->hand_over(frame, value_, typeid(T));
  }

 private:
  T* value_;
};

/// A task that awaits `awaitable` and gives its value as a `T`, or drops it.
template <class T, class X>
Task<T> await_as(X awaitable) {
  if constexpr (std::derived_from<X, AnyJob>) refuse_unstarted(awaitable);
  if constexpr (std::is_void_v<T>) {
    static_cast<void>(co_await std::move(awaitable));
  } else if constexpr (std::is_lvalue_reference_v<Awaited<X>>) {
    // The reference may be to a value that the job owns, which is then handed over.
    auto& value = co_await std::move(awaitable);
    co_await HandOver(value);
    if constexpr (Copyable<T>) {
      co_return value;
    } else {
      throw_state_error("a body returned a reference to a value that cannot be copied");
    }
  } else {
    co_return co_await std::move(awaitable);
  }
}

/// What a callable returned, as a `Task<T>`.
template <class T, class R>
Task<T> as_task(R returned) {
  if constexpr (std::same_as<Plain<R>, Task<T>>) {
    if (!returned) throw_state_error("a callable returned an empty Task");
    return returned;
  } else {
    return await_as<T, Plain<R>>(std::move(returned));
  }
}

/// Calls `callable`, and refuses a task that refers to its temporaries or locals. It is a function
/// of its own so that those, and nothing else, lie below its stack position.
template <class F, class... Args>
SOLO_NOINLINE auto call_for_task(F& callable, Args&&... args) {
  Plain<std::invoke_result_t<F&, Args...>> task = callable(std::forward<Args>(args)...);
  if (task) refuse_if_dangling(*Access::core(task).get(), SOLO_STACK_POSITION());
  return task;
}

template <class F, class... Args>
concept ReturnsTask = !std::is_reference_v<std::invoke_result_t<F&, Args...>> &&
                      is_task<Plain<std::invoke_result_t<F&, Args...>>>;

/// Calls `callable`. If it returns an awaitable, the result awaits that; otherwise it is empty.
template <class F, class... Args>
Task<> call_as_task(F& callable, Args&&... args) {
  if constexpr (ReturnsTask<F, Args...>) {
    return as_task<void>(detail::call_for_task(callable, std::forward<Args>(args)...));
  } else if constexpr (Awaitable<Plain<std::invoke_result_t<F&, Args...>>>) {
    return as_task<void>(callable(std::forward<Args>(args)...));
  } else {
    static_cast<void>(callable(std::forward<Args>(args)...));
    return {};
  }
}

template <class F, class Context>
using BodyResult = Eventual<std::invoke_result_t<F&, Context>>;

/// The working type that a context stands for. A layer above specialises it.
template <class Context>
inline constexpr const WorkingType& works_in = any_state;

/// Room for a body. Its job destroys it, if there is anything to do for that.
template <class F>
union BodyRoom {
  template <class G>
  BodyRoom(std::in_place_t /*tag*/, G&& given) : body(std::forward<G>(given)) {}
  ~BodyRoom() {}  // NOLINT(modernize-use-equals-default)
  F body;
};
/// A body with no captures takes none.
template <class F>
struct EmptyBodyRoom {
  template <class G>
  EmptyBodyRoom(std::in_place_t /*tag*/, G&& given) : body(std::forward<G>(given)) {}
  SOLO_NO_UNIQUE_ADDRESS F body;
};

/// A job that owns its body, and calls it with a `Context`.
template <class F, class Context>
class BodyJob final : public TypedJob<BodyResult<F, Context>> {
  using T = BodyResult<F, Context>;

 public:
  template <class G>
  SOLO_INLINE BodyJob(Scope& home, std::source_location made_at, G&& body)
      : TypedJob<T>(home, made_at, works_in<Context>), room_(std::in_place, std::forward<G>(body)) {
    if constexpr (!std::is_trivially_destructible_v<F>) this->add_mark(mark::captures);
    if constexpr (works_in<Context>.alternatives != all_alternatives) {
      home.common_alternatives &= works_in<Context>.alternatives;
    }
  }
  ~BodyJob() override {
    if (this->has(mark::captures)) drop_body();
  }

  Closure closure() const noexcept override { return closure_of(room_.body); }

 private:
  // Not inlined, for the reason of `call_for_task`.
  SOLO_NOINLINE void call_body() override {
    const auto context = [this] { return Access::make<Context>(Ref<JobCore>(*this)); };
    using Returned = std::invoke_result_t<F&, Context>;
    if constexpr (std::derived_from<Returned, Task<T>>) {
      push_body(room_.body(context()), SOLO_STACK_POSITION());
    } else if constexpr (Awaitable<Plain<Returned>>) {
      push_body(as_task<T>(room_.body(context())), SOLO_STACK_POSITION());
    } else if constexpr (std::is_void_v<T>) {
      room_.body(context());
    } else {
      this->set_value(room_.body(context()));
    }
  }
  SOLO_INLINE void push_body(Task<T>&& task, const void* caller) {
    if (!task) throw_state_error("a callable returned an empty Task");
    refuse_if_dangling(*Access::core(task).get(), caller);
    this->take_result_of(*Access::core(task).get());
    this->push(*Access::core(task).release());
  }
  void drop_body() noexcept override { std::destroy_at(std::addressof(room_.body)); }

  static constexpr bool is_empty = std::is_empty_v<F> && std::is_trivially_destructible_v<F>;
  SOLO_NO_UNIQUE_ADDRESS std::conditional_t<is_empty, EmptyBodyRoom<F>, BodyRoom<F>> room_;
};

/// The parameters of a callable that has exactly one signature.
template <class... Args>
struct Parameters {};
template <class R, bool Noexcept, class... Args>
Parameters<Args...> parameters_of(R (*)(Args...) noexcept(Noexcept));
template <class R, class C, bool Noexcept, class... Args>
Parameters<Args...> parameters_of(R (C::*)(Args...) noexcept(Noexcept));
template <class R, class C, bool Noexcept, class... Args>
Parameters<Args...> parameters_of(R (C::*)(Args...) const noexcept(Noexcept));
template <class F>
auto parameters_of(const F&) -> decltype(detail::parameters_of(&F::operator()));

template <class First, class... Rest>
std::type_identity<First> first_of(Parameters<First, Rest...>);

template <class F>
struct FirstParameterOf {
  using type = void;
};
template <class F>
  requires requires(F callable) { detail::first_of(detail::parameters_of(callable)); }
struct FirstParameterOf<F> : decltype(first_of(detail::parameters_of(std::declval<F>()))){};

/// `void` if the callable is generic or takes nothing.
template <class F>
using FirstParameter = typename FirstParameterOf<std::decay_t<F>>::type;

/// Says in words what is wrong with a body, if anything is.
template <class F, class Context, class... Args>
constexpr bool check_body() {
  constexpr bool callable = std::invocable<std::decay_t<F>&, Context, Args...>;
  constexpr bool by_value = !std::is_reference_v<FirstParameter<F>>;
  static_assert(by_value, "a body takes its context by value: a reference would dangle");
  static_assert(callable || !by_value,
                "a body must take its context as its first parameter, and after it only what the "
                "call hands it: an event, or the value of the source");
  return callable && by_value;
}

/// Makes an unstarted job, and gives it as a `Handle<T>`.
template <template <class> class Handle, class Context, class F>
auto make_job(Scope& scope, F&& body, std::source_location where) {
  if constexpr (check_body<F, Context>()) {
    using Body = std::decay_t<F>;
    return Access::make<Handle<BodyResult<Body, Context>>>(
        Ref<JobCore>::adopt(new BodyJob<Body, Context>(scope, where, std::forward<F>(body))));
  } else {
    return Handle<void>();
  }
}

/// `handle`, marked if it came from arguments that an old GCC miscompiles.
template <class... Args, class Handle>
Checked<Plain<Handle>, Args...> checked(Handle&& handle) {
  return static_cast<Plain<Handle>&&>(handle);
}

}  // namespace solo::detail

SOLO_END_COROUTINES
