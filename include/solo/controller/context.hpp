#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "solo/controller/detail/state_access.hpp"
#include "solo/controller/snapshot.hpp"
#include "solo/controller/solo_job.hpp"
#include "solo/export.hpp"
#include "solo/job/context.hpp"
#include "solo/job/nursery.hpp"

// Qt defines `emit` as nothing.
#pragma push_macro("emit")
#undef emit

SOLO_BEGIN_COROUTINES

namespace solo {

template <class S, class W = S>
class StateContext;

namespace detail {

template <class S, class Default, class Parameter>
struct WorkingTypeIn {
  using type = Default;
};
template <class S, class Default, class W>
struct WorkingTypeIn<S, Default, StateContext<S, W>> {
  using type = W;
};

template <class S, class W>
inline constexpr const WorkingType& works_in<StateContext<S, W>> = working_type<S, W>();

/// Throws unless the nursery is in a job of a controller with that type of state.
SOLO_API void require_state_type(const JobCore& block, const std::type_info& state);

template <class S, class W>
struct ContextCheck<StateContext<S, W>> {
  static void require(const JobCore& block) { require_state_type(block, typeid(S)); }
};

/// The working type that the body `F` names, or else `Default`.
template <class S, class F, class Default = S>
using WorkingTypeOf =
    typename WorkingTypeIn<S, Default, std::remove_cvref_t<FirstParameter<F>>>::type;

}  // namespace detail

/// The context of a controller's job, which `Controller<S>` calls `Context<W>`. The job runs only
/// while the state is a `W`: the state itself, one alternative of its variant, or `OneOf` several.
template <class S, class W>
class StateContext : public JobContext {
  static_assert(detail::check_working_type<S, W>());

  template <class F>
  using ContextFor = StateContext<S, detail::WorkingTypeOf<S, F, W>>;

 public:
  /// A context converts to one that asks less of the state. The job's rules stay as they are.
  template <class Narrower>
    requires((detail::Part<S, Narrower>::alternatives & ~detail::Part<S, W>::alternatives) == 0)
  StateContext(StateContext<S, Narrower> other) noexcept : JobContext(std::move(other)) {}

  /// The state now. A checkpoint; a state error during cleanup.
  Snapshot<detail::View<S, W>> state() const { return state_as<W>(); }
  /// As `state`, but it cancels the job unless the state is a `T`.
  template <class T>
  Snapshot<detail::View<S, T>> state_as() const {
    const detail::StateCell& now = detail::read_state(core(), detail::working_type<S, T>());
    return detail::Access::make<Snapshot<detail::View<S, T>>>(
        now, detail::view_of<T>(detail::value_in<S>(now)));
  }

  /// Writes the state and tells the listeners, within the call. The job's own rules are not asked.
  /// It throws `Cancelled` without writing in a cancelled job, and after writing if the write got
  /// the job cancelled. A state error during cleanup and after the end.
  template <std::convertible_to<S> U = S>
  void emit(U&& next) const {
    set_state(std::forward<U>(next));
  }
  /// `emit`, for code in which that is Qt's macro.
  template <std::convertible_to<S> U = S>
  void set_state(U&& next) const {
    detail::JobCore& writer = core();
    detail::set_state<S>(*writer.scope, &writer, std::forward<U>(next));
  }
  /// Calls `change` on a copy of `state()`, and emits that. A state that cannot be copied is
  /// changed in place, and published even if `change` throws; that is a state error while a
  /// snapshot of it exists or another write is under way. If the state is written while `change`
  /// runs, that write stands and this is a state error.
  template <class F>
  void update(F&& change) const {
    detail::JobCore& writer = core();
    detail::require_can_write(*writer.scope, &writer);
    const detail::StateCell& now = detail::read_state(writer, detail::working_type<S, W>());
    detail::update_state<S, W>(*writer.scope, &writer, now, change);
  }

  /// Waits until the state satisfies `predicate`, and gives that state, which is still the present
  /// one. A state that has passed before the job's next turn is not seen. The job keeps its place
  /// and its rules meanwhile, and stops here if it is cancelled.
  template <std::predicate<const detail::View<S, W>&> F>
  detail::Checked<Task<Snapshot<detail::View<S, W>>>, F> until(F&& predicate) const {
    return wait_until<std::decay_t<F>>(*this, std::forward<F>(predicate));
  }

  /// Makes an unstarted job that has this job's working type and `keep_while`. Its body may name a
  /// narrower working type.
  template <class F>
  auto child(F&& body, Where where = detail::Site<F>::current()) const {
    return make_child<SoloJob, ContextFor<F>>(nullptr, std::forward<F>(body), where);
  }
  template <class F>
  auto child(ChildOptions options, F&& body, Where where = detail::OptionsSite::current()) const {
    return make_child<SoloJob, ContextFor<F>>(&options, std::forward<F>(body), where);
  }

  /// `run_all` and `race` are those of `JobContext`, with children as `child` makes them.
  template <class... X>
  auto run_all(X&&... branches) const {
    return start_all(*this, std::forward<X>(branches)...);
  }
  template <class First, class... X>
  auto race(First&& first, X&&... others) const {
    return start_race(*this, std::forward<First>(first), std::forward<X>(others)...);
  }

  /// As that of `JobContext`, with a child as `child` makes it.
  template <class X, class F>
  auto each(X&& source, F&& on_event, Where where = detail::Site<X, F>::current()) const {
    return start_each<ContextFor<F>>(nullptr, std::forward<X>(source), std::forward<F>(on_event),
                                     where);
  }
  template <class X, class F>
  auto each(ChildOptions options, X&& source, F&& on_event,
            Where where = detail::OptionsSite::current()) const {
    return start_each<ContextFor<F>>(&options, std::forward<X>(source), std::forward<F>(on_event),
                                     where);
  }

 private:
  friend struct detail::Access;
  explicit StateContext(detail::Ref<detail::JobCore> core) noexcept : JobContext(std::move(core)) {}

  template <class F>
  static Task<Snapshot<detail::View<S, W>>> wait_until(StateContext self, F predicate) {
    co_await detail::Pace();
    for (;;) {
      if (const auto now = self.state(); predicate(*now)) co_return now;
      co_await detail::ChangeWait::Request{self.core().scope.get()};
    }
  }
};

}  // namespace solo

#pragma pop_macro("emit")

SOLO_END_COROUTINES
