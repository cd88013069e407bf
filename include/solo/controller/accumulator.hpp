#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/controller/context.hpp"
#include "solo/controller/detail/accumulator_core.hpp"
#include "solo/controller/detail/change_in_place.hpp"
#include "solo/controller/detail/gathered.hpp"
#include "solo/loop/detail/platform.hpp"

namespace solo {

/// For `collect` and `accumulate`. Those that `EnqueueOptions` also has apply to each group's job.
template <class S, class W = S>
struct AccumulatorOptions {
  /// That of each group. Two accumulators never share a group, whatever their keys.
  Key key{};
  /// Which group an event joins if other jobs have been queued since the last.
  AccumulationPolicy policy = AccumulationPolicy::join;
  /// From `debounce` or `throttle`. By default a group is ready at once.
  Timing timing{};
  /// The most events that may wait in groups that have not started, at least 1. A further `add`
  /// returns a job that is `Cancelled(full)`.
  std::optional<std::size_t> capacity{};
  /// That of each group in its queue.
  int priority = 0;
  /// `describe`, `cancellable` and `timeout` are as for any job.
  Describe describe{};
  bool cancellable = true;
  Timeout timeout{};
  /// A span from the group's first event, since no one time would suit every group.
  Timeout deadline{};
  /// `can_start`, `keep_while`, `if_failed`, `if_cancelled` and `is_expected_error` are as for any
  /// job. A group that a rule refuses loses its events.
  Rule<S, W> can_start{};
  Rule<S, W> keep_while{};
  StateHandler<S, Failed> if_failed{};
  StateHandler<S, Cancelled> if_cancelled{};
  ErrorPredicate is_expected_error{};
};

/// Gathers events of type `E` into groups, each served by one root job that gives a `T`. Copies
/// refer to the same accumulator. It belongs to the loop's thread.
template <class E, class T = void>
class Accumulator {
 public:
  /// An empty handle, to be assigned. Using it is a state error.
  Accumulator() = default;

  /// Adds the event to a group, and returns that group's job, which all its callers share. It runs
  /// no body. If `merge` or a move of the event throws, so does this, and the group keeps its
  /// events, its place and its timer.
  SoloJob<T> add(E&& event, std::source_location /*where*/ = detail::Site<E>::current()) const {
    return detail::Access::make<SoloJob<T>>(core().add(std::addressof(event)));
  }
  SoloJob<T> add(const E& event) const
    requires detail::Copyable<E>
  {
    return add(E(event));
  }

  /// Makes the waiting groups ready now, whatever their timing; later events begin another. It runs
  /// no body. It completes when every group so far has ended, with any outcome.
  Completion flush() const { return core().flush(); }

 private:
  friend struct detail::Access;
  explicit Accumulator(detail::Ref<detail::AccumulatorCore> core) noexcept
      : core_(std::move(core)) {}

  detail::AccumulatorCore& core() const {
    if (!core_) detail::throw_state_error("this Accumulator is empty, or was moved from");
    return *core_;
  }

  detail::Ref<detail::AccumulatorCore> core_;
};

namespace detail {

/// Stands for the `merge` of `collect`.
struct Append {};

template <class E, class Merge>
constexpr bool merges_in_place = requires(Merge& merge, E& so_far) {
  { merge(so_far, std::move(so_far)) } -> std::same_as<void>;
};

template <class E, class Merge>
constexpr bool is_merge() {
  if constexpr (merges_in_place<E, Merge>) {
    return changes_in_place<Merge, E, E>();
  } else {
    return std::same_as<Merge, Append> || std::is_invocable_r_v<E, Merge&, const E&, E>;
  }
}

template <class E, class Merge, class F, class Context>
class AccumulatorOf final : public AccumulatorCore {
  static constexpr bool collects = std::same_as<Merge, Append>;
  using Gathered = std::conditional_t<collects, EventList<E>, MergedEvent<E>>;
  using Events = std::remove_reference_t<decltype(std::declval<Gathered&>().get())>;
  using Argument = std::conditional_t<std::invocable<F&, Context, Events&&>, Events&&, Events&>;

  static_assert(is_merge<E, Merge>(),
                "merge takes (const E& so_far, E incoming) and returns the merged E, or takes "
                "(E& so_far, E incoming) and returns nothing");

  struct Group final : EventGroup {
    using EventGroup::EventGroup;
    void drop_events() noexcept override { events.reset(); }
    std::optional<Gathered> events;
  };

  /// The group keeps the accumulator, and so the user's body, until the job is over.
  struct Body {
    auto operator()(Context ctx) const {
      if constexpr (check_body<F, Context, Argument>()) {
        JobCore& job = *Access::core(ctx);
        // Cancelled from `on_start`.
        if (job.is_cancelled()) throw_cancellation(job);
        auto& group = static_cast<Group&>(*job.label);
        return (*body)(std::move(ctx), static_cast<Argument>(group.events->get()));
      }
    }
    F* body;
  };

 public:
  using Result = BodyResult<Body, Context>;

  AccumulatorOf(Scope& lane, Setup setup, Merge merge, F body)
      : AccumulatorCore(lane, std::move(setup)), merge_(std::move(merge)), body_(std::move(body)) {}

 private:
  Ref<JobCore> make_group(void* event) override {
    Ref<JobCore> job =
        job_of(make_job<Job, Context>(*lane_, Body{std::addressof(body_)}, setup_.where));
    auto group = std::make_unique<Group>(*job, *this);
    group->events.emplace(std::move(*static_cast<E*>(event)));
    job->set_label(std::move(group));
    return job;
  }

  void merge(EventGroup& group, void* event) override {
    Gathered& events = *static_cast<Group&>(group).events;
    E& incoming = *static_cast<E*>(event);
    if constexpr (collects) {
      events.add(std::move(incoming));
    } else if constexpr (merges_in_place<E, Merge>) {
      merge_(events.get(), std::move(incoming));
      require_still_open(group);
    } else {
      E merged = merge_(std::as_const(events.get()), std::move(incoming));
      require_still_open(group);
      events.replace(std::move(merged));
    }
  }

  SOLO_NO_UNIQUE_ADDRESS Merge merge_;
  F body_;
};

}  // namespace detail
}  // namespace solo
