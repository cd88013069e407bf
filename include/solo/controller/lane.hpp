#pragma once

#include <concepts>
#include <cstddef>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "solo/controller/accumulator.hpp"
#include "solo/controller/activity.hpp"
#include "solo/controller/context.hpp"
#include "solo/controller/detail/ticket.hpp"
#include "solo/controller/pending.hpp"
#include "solo/controller/queue.hpp"
#include "solo/controller/weak_controller.hpp"
#include "solo/export.hpp"

namespace solo {

namespace detail {

/// Queues a job that has just been made by this lane, and has no options.
SOLO_API void enqueue_plain(Scope& lane, JobCore& job);
/// Queues the job, or puts the one that serves in its place into `job`.
SOLO_API void enqueue(Scope& lane, Ref<JobCore>& job, Placement placement);
SOLO_API LaneId id_of(Scope& lane) noexcept;
SOLO_API Pending pending_in(Scope& lane);
SOLO_API Completion cancel_all_in(Scope& lane, Removal how, std::source_location where);
SOLO_API std::size_t concurrency_of(Scope& lane) noexcept;
SOLO_API void set_concurrency(Scope& lane, std::size_t places);
/// Zero, which is refused, for a negative number.
template <std::integral N>
std::size_t places_in(N concurrency) noexcept {
  return concurrency > 0 ? static_cast<std::size_t>(concurrency) : 0;
}
SOLO_API Activity activity_in(Scope& lane) noexcept;
SOLO_API WeakController controller_of(Scope& lane) noexcept;

/// The part of a lane that does not depend on the type of the state.
class SOLO_API AnyLane {
 public:
  /// The root jobs that wait here, to look at, reorder or remove.
  Queue queue() const { return Access::make<Queue>(Ref<Scope>(own_lane())); }
  /// The running root, until its state handler is over, or an empty handle. A state error in a
  /// pool.
  AnyJob current() const;
  /// The running roots, in the order of their starts.
  std::vector<AnyJob> running() const;
  /// The last queued job that matches, or else the newest running one that does and is not
  /// cancelled, or else an empty handle.
  AnyJob last_job_where(const JobPredicate& matches) const;

 protected:
  AnyLane() = default;
  explicit AnyLane(Ref<Scope> lane) noexcept : lane_(std::move(lane)) {}

  Scope& own_lane() const {
    if (!lane_) throw_state_error("this Lane is empty, or was moved from");
    lane_->loop().require_own_thread();
    return *lane_;
  }

 private:
  Ref<Scope> lane_;
};

/// What a `Lane` and a `Controller` share: making jobs and queueing them.
template <class S>
class BasicLane : public AnyLane {
  using Where = std::source_location;
  template <class F>
  using ContextFor = StateContext<S, WorkingTypeOf<S, F>>;
  template <template <class, class> class Options, class F>
  using OptionsFor = std::type_identity_t<Options<S, WorkingTypeOf<S, F>>>;

 public:
  /// Makes a `SoloJob` and starts nothing: give it to `enqueue_job`, or to `ctx.run` as a child.
  template <class F>
  auto job(F&& body, Where where = Site<F>::current()) const {
    return make_job<SoloJob, ContextFor<F>>(own_lane(), std::forward<F>(body), where);
  }
  template <class F>
  auto job(OptionsFor<SoloJobOptions, F> options, F&& body,
           Where where = OptionsSite::current()) const {
    return make_with(options, std::forward<F>(body), where);
  }

  /// Queues a root job, which starts on a later turn whether or not anybody awaits it, and returns
  /// its `SoloJob`. Once the controller is closed, that is `Cancelled(closed)` already.
  ///
  /// The job owns `body`, which takes a `Context<W>` by value and returns a value or a `Task`.
  template <class F>
  auto enqueue(F&& body, Where where = Site<F>::current()) const {
    Scope& lane = own_lane();
    auto made = make_job<SoloJob, ContextFor<F>>(lane, std::forward<F>(body), where);
    enqueue_plain(lane, *Access::core(made));
    return made;
  }
  template <class F>
  auto enqueue(OptionsFor<EnqueueOptions, F> options, F&& body,
               Where where = OptionsSite::current()) const {
    auto made = make_with(options, std::forward<F>(body), where);
    detail::enqueue(own_lane(), Access::core(made),
                    {options.policy, options.first, options.priority});
    return made;
  }
  /// As `enqueue`, for a job that this lane's `job` has made. If it throws, the job stays usable.
  template <JobHandle X>
  auto enqueue_job(X&& made, Placement placement = {}) const {
    Ref<JobCore> queued = job_of(std::as_const(made));
    detail::enqueue(own_lane(), queued, placement);
    return Access::make<SoloJob<ResultOf<X>>>(std::move(queued));
  }

  /// Makes an `Accumulator` whose `body(ctx, events)` gets each group as a `std::vector<E>`, in the
  /// order of arrival. Keep it in a member: one made for each event gathers nothing.
  template <class E, class F>
  auto collect(OptionsFor<AccumulatorOptions, F> options, F&& body,
               Where where = Where::current()) const {
    return accumulate<E>(std::move(options), Append(), std::forward<F>(body), where);
  }
  template <class E, class F>
  auto collect(F&& body, Where where = Where::current()) const {
    return accumulate<E>({}, Append(), std::forward<F>(body), where);
  }

  /// As `collect`, but a group is one `E`: its first event, merged with each later one inside
  /// `add`. `merge(so_far, incoming)` returns the result, or changes `so_far` and returns nothing.
  template <class E, class Merge, class F>
  auto accumulate(OptionsFor<AccumulatorOptions, F> options, Merge merge, F&& body,
                  Where where = Where::current()) const {
    using Core = AccumulatorOf<E, Merge, std::decay_t<F>, ContextFor<F>>;
    check_limits(options.cancellable, options.timeout, options.deadline);
    const auto equip = [options](JobCore& group) {
      auto copy = options;
      detail::apply(group, copy);
    };
    AccumulatorCore::Setup setup{
        equip, options.policy, options.timing, options.capacity, options.priority, where};
    return Access::make<Accumulator<E, typename Core::Result>>(
        make_ref<Core>(own_lane(), std::move(setup), std::move(merge), std::forward<F>(body)));
  }
  template <class E, class Merge, class F>
  auto accumulate(Merge merge, F&& body, Where where = Where::current()) const {
    return accumulate<E>({}, std::move(merge), std::forward<F>(body), where);
  }

 protected:
  using AnyLane::AnyLane;

 private:
  template <class Options, class F>
  auto make_with(Options& options, F&& body, Where where) const {
    auto made = make_job<SoloJob, ContextFor<F>>(own_lane(), std::forward<F>(body), where);
    detail::apply(*Access::core(made), options);
    return made;
  }
};

}  // namespace detail

/// A further queue of a controller: a lane, which runs one root at a time, or a pool, which runs
/// several but only one for each key. Keys, policies and accumulators see their own lane only.
/// Copies refer to the same lane. It belongs to the loop's thread.
template <class S>
class Lane : public detail::BasicLane<S> {
 public:
  /// An empty handle, to be assigned. Using it is a state error.
  Lane() = default;

  /// Its `id`, as `lane_of` gives it for a job, and the `name` that it was declared with.
  LaneId id() const { return detail::id_of(this->own_lane()); }
  std::string name() const { return id().name(); }
  /// This lane's part of the controller's `pending()`.
  Pending pending() const { return detail::pending_in(this->own_lane()); }
  /// How many root jobs it has.
  Activity activity() const { return detail::activity_in(this->own_lane()); }
  /// The controller that declared it, which a lane does not keep.
  WeakController controller() const { return detail::controller_of(this->own_lane()); }

  /// Clears this queue, then asks its running roots to cancel, and completes when those have ended.
  Completion cancel_all(std::source_location where = std::source_location::current()) const {
    return cancel_all({}, where);
  }
  Completion cancel_all(Removal how,
                        std::source_location where = detail::OptionsSite::current()) const {
    return detail::cancel_all_in(this->own_lane(), std::move(how), where);
  }

  /// How many roots may run at a time: 1 in a lane.
  std::size_t concurrency() const { return detail::concurrency_of(this->own_lane()); }
  /// Resizes a pool. It cancels nothing: a smaller one starts no job until it has room again. An
  /// argument error below 1, and a state error for a lane.
  template <std::integral N>
  void set_concurrency(N concurrency) const {
    detail::set_concurrency(this->own_lane(), detail::places_in(concurrency));
  }

 private:
  friend struct detail::Access;
  explicit Lane(detail::Ref<detail::Scope> lane) noexcept : detail::BasicLane<S>(std::move(lane)) {}
};

}  // namespace solo
