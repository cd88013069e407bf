#pragma once

#include <concepts>
#include <exception>
#include <iterator>
#include <optional>
#include <source_location>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/action.hpp"
#include "solo/job/detail/branches.hpp"
#include "solo/job/detail/each.hpp"
#include "solo/job/detail/race.hpp"
#include "solo/job/job.hpp"
#include "solo/job/release.hpp"
#include "solo/job/run.hpp"
#include "solo/job/run_all.hpp"

namespace solo {

class Nursery;
template <class T>
class JobLocal;

namespace detail {

template <class X>
using ResultOf = typename Plain<X>::result_type;

/// The job behind a handle that may become a child.
template <JobHandle X>
SOLO_INLINE Ref<JobCore> child_of(X&& handle) {
  static_assert(std::derived_from<Plain<X>, ChildJob<ResultOf<X>>>,
                "only a job from job(), ctx.child() or solo::deferred() can be a child: a "
                "continuation, a shared handle or a spawned job is a root, so await it instead");
  if constexpr (std::is_lvalue_reference_v<X>) {
    return job_of(handle);
  } else {
    // A move touches nothing of the job, whose thread is checked unless it shares the parent's
    // scope.
    require_usable(Access::core(handle));
    return std::move(Access::core(handle));
  }
}

template <class F>
struct Offloader;

SOLO_API void prepare_child(JobCore& maker, JobCore& child, ChildOptions* options);
/// The innermost nursery of `owner`'s round the code that is running, or else `owner`.
SOLO_API JobCore& innermost_block_of(JobCore& owner) noexcept;

struct DisownUnlessThrown {
  ~DisownUnlessThrown() {
    if (std::uncaught_exceptions() == exceptions) disown(job, object);
  }

  JobCore& job;
  const void* object;
  int exceptions = std::uncaught_exceptions();
};

}  // namespace detail

/// What a body knows of its job. Copies are cheap. It belongs to the loop's thread, and using it
/// after the job's end is a state error, never undefined behaviour.
///
/// An *action* is an awaitable, or a callable that returns one or a plain value. It starts when the
/// call's result is awaited. A *release* is `solo::dispose(f)` or `solo::discard(f)`.
class SOLO_API JobContext {
 protected:
  using Where = std::source_location;

 public:
  /// The handle of this job, also inside a nursery's block.
  AnyJob job() const { return detail::handle_of(own_core()); }
  /// The loop that the job runs on. A state error once that is gone.
  Loop& loop() const;

  /// Throws `Cancelled` if the job has been cancelled, or its rules cancel it now.
  void check() const;
  /// The request that an `uncancellable` section is holding back, if any.
  std::optional<Cancelled> held_cancellation() const;
  /// A token that is stopped when the job accepts a cancellation. It may go to any thread.
  std::stop_token stop_token() const;

  /// A task that runs the action and its plain waits to their end, even if the job is cancelled
  /// meanwhile; a cancelled body stops after that.
  template <class X, detail::AnyRelease... R>
  auto join(X&& action, R&&... release) const {
    return detail::make_action(&detail::drive_join, core(), std::forward<X>(action),
                               std::forward<R>(release)...);
  }
  /// Waits for an action that cannot be stopped. If the job is cancelled the body stops at once and
  /// the action runs on, with the body's locals kept alive for it.
  template <class X, detail::AnyRelease... R>
  auto abandonable(X&& action, R&&... release) const {
    return detail::make_action(&detail::drive_abandonable, core(), std::forward<X>(action),
                               std::forward<R>(release)...);
  }
  /// Holds back requests to cancel until the action ends, and delivers its result. The body then
  /// stops at its next checkpoint.
  template <class X, detail::AnyRelease... R>
  auto uncancellable(X&& action, R&&... release) const {
    return detail::make_action(&detail::drive_uncancellable, core(), std::forward<X>(action),
                               std::forward<R>(release)...);
  }
  /// `solo::offload`: runs blocking work on a pool. The job waits for it, so it may borrow locals.
  template <class F>
  auto offload(F&& work) const {
    if (core().is_finished()) detail::require_before_cleanup(*core_, "offload");
    return detail::checked<F>(detail::Offloader<std::decay_t<F>>::run(std::forward<F>(work)));
  }

  /// Starts work within the call that the job neither awaits nor cancels. The job owns the callable
  /// and reports its error. It must not borrow the body's locals.
  template <std::invocable F>
  void unattended(F work) const {
    start_unattended(core(), as_registration(std::move(work)));
  }

  /// Makes a `ChildJob` for `run`, `start`, `run_all` or `race`, and starts nothing. It owns
  /// `body`.
  template <class F>
  auto child(F&& body, Where where = detail::Site<F>::current()) const {
    return make_child<ChildJob, JobContext>(nullptr, std::forward<F>(body), where);
  }
  template <class F>
  auto child(ChildOptions options, F&& body, Where where = detail::OptionsSite::current()) const {
    return make_child<ChildJob, JobContext>(&options, std::forward<F>(body), where);
  }

  /// Starts a child within the call, and gives its `Run`, or with a release its `ReleasedRun`. A
  /// cancelled job throws instead.
  template <detail::JobHandle X>
  SOLO_INLINE auto run(X&& child) const {
    detail::JobCore& parent = core();
    auto started = detail::child_of(std::forward<X>(child));
    detail::start_run(parent, *started);
    return detail::Access::make<Run<detail::ResultOf<X>>>(std::move(started));
  }
  template <detail::JobHandle X, detail::AnyRelease R>
  auto run(X&& child, R&& release) const {
    using T = detail::ResultOf<X>;
    using F = decltype(release.release);
    auto value = detail::make_ref<detail::OwnedChildValue<T, F>>(core(), std::forward<R>(release));
    value->child = detail::child_of(std::forward<X>(child));
    detail::start_released_run(core(), *value);
    return detail::checked<X, R>(detail::Access::make<ReleasedRun<T, F>>(
        std::move(value), detail::Ref<detail::JobCore>(core())));
  }
  /// Starts a child that the body does not await. The job still ends after it, and its failure is
  /// answered for. One that is seen to refer to the body's locals is cancelled when they die.
  template <detail::JobHandle X>
  void start(const X& child) const {
    detail::start_child(core(), *detail::child_of(child));
  }

  /// Starts the branches as a group that succeeds or fails as one, and gives its `RunAll`. Several
  /// yield a tuple and a range yields a vector, or nothing if they have no value.
  ///
  /// A *branch* is an unstarted job, a body, a callable that takes nothing, or a `Task` or another
  /// awaitable. Each runs as a child. The branches are several arguments, or one range.
  template <class... X>
  auto run_all(X&&... branches) const {
    return start_all(*this, std::forward<X>(branches)...);
  }
  /// Starts branches as `run_all` does, and gives the value, error or `Cancelled` of the first to
  /// end, once the others have been cancelled and have ended too. Branches of different types give
  /// a variant by position, and branches that have no value give the winner's position.
  template <class First, class... X>
  auto race(First&& first, X&&... others) const {
    return start_race(*this, std::forward<First>(first), std::forward<X>(others)...);
  }

  /// A task that calls `block` with a `Nursery`, and ends when the block and every child started in
  /// it have ended, however it is stopped. So they may borrow the locals of the code that awaits
  /// it. The first failure cancels the rest, and is thrown. Inside, this context stands for the
  /// block: the cleanups, objects and children that it makes there end with the nursery.
  template <class F>
  Task<> nursery(F&& block, Where where = detail::Site<F>::current()) const {
    return nursery(NurseryOptions(), std::forward<F>(block), where);
  }
  template <class F>
  Task<> nursery(NurseryOptions options, F&& block, Where where = detail::Site<F>::current()) const;

  /// Starts a child that calls `on_event(child_ctx, event)` for each event, one at a time, until
  /// the stream ends, and returns its `Job<>`. `source` is a `Stream`, a `Channel` or a callable
  /// that returns one.
  template <class X, class F>
  auto each(X&& source, F&& on_event, Where where = detail::Site<X, F>::current()) const {
    return start_each<JobContext>(nullptr, std::forward<X>(source), std::forward<F>(on_event),
                                  where);
  }
  template <class X, class F>
  auto each(ChildOptions options, X&& source, F&& on_event,
            Where where = detail::OptionsSite::current()) const {
    return start_each<JobContext>(&options, std::forward<X>(source), std::forward<F>(on_event),
                                  where);
  }

  /// Calls `callback`, with the `Cancelled` if it takes one, when the job accepts a cancellation.
  template <detail::Listener<Cancelled> F>
  Remover on_cancel(F callback) const {
    return detail::on_cancel(core(),
                             detail::make_listener(std::move(callback), &detail::cancellation_of));
  }
  /// Adds a cleanup. They run newest first after the children have ended, each awaited and never
  /// interrupted. The body's locals are gone by then: use `make` for what a cleanup needs. One that
  /// is seen to refer to them is not run, and fails the job with a state error.
  template <std::invocable F>
  Remover on_dispose(F cleanup, Where where = Where::current()) const {
    return detail::push_cleanup(core(), as_cleanup(std::move(cleanup), where), "on_dispose");
  }
  /// Adds a cleanup that is skipped if the job ends `Done`: the place for a rollback.
  template <std::invocable F>
  Remover on_discard(F cleanup, Where where = Where::current()) const {
    auto entry = as_cleanup(std::move(cleanup), where);
    entry->is_discard = true;
    return detail::push_cleanup(core(), std::move(entry), "on_discard");
  }
  /// Moves out a value that a wait with a release has yielded, and drops that release, unless the
  /// move throws. Empty if the job does not own that very object.
  template <class T>
  std::optional<T> disown(T& value) const {
    // In a nursery, the value may be from outside the block.
    detail::JobCore* owner = &core();
    while (!detail::may_disown(*owner, std::addressof(value), typeid(T))) {
      if (owner == core_.get() || owner->parent == nullptr) return std::nullopt;
      owner = owner->parent;
    }
    // The result is made in the caller's place, before this runs.
    const detail::DisownUnlessThrown disowning{*owner, std::addressof(value)};
    return std::optional<T>(std::in_place, std::move(value));
  }

  /// Makes an object that lives until after the job's children and cleanup.
  template <class T, class... Args>
  T& make(Args&&... args) const {
    detail::JobCore& owner = core();
    auto kept = detail::make_ref<detail::KeptObject<T>>(std::in_place, std::forward<Args>(args)...);
    T& object = kept->value;
    detail::keep(owner, std::move(kept));
    return object;
  }

  /// Passes the object, unformatted, to the `on_log` hooks. A callable is called only by a hook
  /// that asks for the text.
  template <class T>
  void log(const T& message) const {
    const std::conditional_t<std::is_array_v<T>, std::decay_t<const T>, const T&> passed = message;
    detail::log_message(own_core(), LogMessage(passed));
  }

 protected:  // For solo's own classes.
  friend struct detail::Access;
  friend class Nursery;
  template <class T>
  friend class JobLocal;
  explicit JobContext(detail::Ref<detail::JobCore> core) noexcept : core_(std::move(core)) {}

  /// The job that the context stands for here, which inside a nursery is the block.
  SOLO_INLINE detail::JobCore& core() const {
    // Code that the job is running is on the right thread, and in none of its nurseries.
    const bool is_in_job = core_ && detail::this_stack().innermost->fiber == core_.get();
    return is_in_job ? *core_ : core_from_outside();
  }
  SOLO_NOINLINE detail::JobCore& core_from_outside() const {
    detail::JobCore& own = own_core();
    return own.has(detail::mark::nursery_owner) ? detail::innermost_block_of(own) : own;
  }
  detail::JobCore& own_core() const {
    if (!core_) detail::throw_state_error("this context was moved from");
    core_->loop->require_own_thread();
    return *core_;
  }

  template <template <class> class Handle, class Context, class F>
  SOLO_INLINE auto make_child(ChildOptions* options, F&& body, Where where) const {
    detail::JobCore& maker = core();
    auto made = detail::make_job<Handle, Context>(*maker.scope, std::forward<F>(body), where);
    detail::JobCore& child = *detail::Access::core(made);
    // A child has its maker's working type, unless its body names a narrower one.
    if ((maker.working_type->alternatives & ~detail::works_in<Context>.alternatives) == 0) {
      child.working_type = maker.working_type;
    }
    if (options != nullptr || maker.has(detail::mark::rules)) {
      detail::prepare_child(maker, child, options);
    }
    return made;
  }

  template <class Context, class X, class F>
  Job<> start_each(ChildOptions* options, X&& source, F&& on_event, Where where) const {
    detail::JobCore& parent = core();
    detail::require_can_parent(parent);
    if (!parent.is_cancelled()) detail::check(parent);
    Job<> follower = make_child<Job, Context>(
        options,
        detail::make_each_body<Context>(std::forward<X>(source), std::forward<F>(on_event)), where);
    detail::set_kind(*detail::Access::core(follower), detail::Kind::each);
    detail::start_child(parent, *detail::Access::core(follower));
    return follower;
  }

  // `self` is this context, as the type whose `child` makes the jobs.

  template <class Self, class... X>
  auto start_all(const Self& self, X&&... branches) const {
    using Values = detail::TupleOf<detail::BranchResult<Self, X>...>;
    return detail::checked<X...>(
        start_group<Values>(branches_of(self, std::forward<X>(branches)...), Mode::all));
  }
  template <class Self, detail::BranchRange R>
  auto start_all(const Self& self, R&& branches) const {
    using Values = detail::VectorOf<detail::BranchResult<Self, detail::BranchIn<R>>>;
    return detail::checked<R>(start_group<Values>(branches_in(self, branches), Mode::all));
  }
  template <class Self, class First, class... X>
    requires(!detail::BranchRange<First>)
  auto start_race(const Self& self, First&& first, X&&... others) const {
    using Value =
        detail::RaceOf<detail::BranchResult<Self, First>, detail::BranchResult<Self, X>...>;
    return detail::checked<First, X...>(start_group<Value>(
        branches_of(self, std::forward<First>(first), std::forward<X>(others)...), Mode::race));
  }
  template <class Self, detail::BranchRange R>
  auto start_race(const Self& self, R&& branches) const {
    using Value = detail::RaceOf<detail::BranchResult<Self, detail::BranchIn<R>>>;
    return detail::checked<R>(start_group<Value>(branches_in(self, branches), Mode::race));
  }

  detail::Ref<detail::JobCore> core_;

 private:
  template <class F>
  static detail::Ref<detail::Registration> as_registration(F callable) {
    return detail::make_registration([callable = std::move(callable)](detail::JobCore&) mutable {
      return detail::call_as_task(callable);
    });
  }

  template <class F>
  detail::Ref<detail::Registration> as_cleanup(F cleanup, Where where) const {
    auto entry = as_registration(std::move(cleanup));
    // Only a closure that a move leaves as it was is looked at.
    entry->note_borrows(core(), cleanup, where);  // NOLINT(bugprone-use-after-move)
    return entry;
  }

  using Branches = detail::Vector<detail::Ref<detail::JobCore>>;
  using Mode = detail::Group::Mode;

  template <class Self, class... X>
  Branches branches_of([[maybe_unused]] const Self& self, X&&... given) const {
    [[maybe_unused]] const Where& where = own_core().where;
    Branches branches;
    branches.reserve(sizeof...(X));
    (branches.push_back(detail::child_of(detail::as_branch(self, std::forward<X>(given), where))),
     ...);
    return branches;
  }
  template <class Self, class R>
  Branches branches_in(const Self& self, R& given) const {
    const Where& where = own_core().where;
    Branches branches;
    if constexpr (requires { std::size(given); }) branches.reserve(std::size(given));
    for (auto&& branch : given) {
      branches.push_back(
          detail::child_of(detail::as_branch(self, detail::copy_or_move(branch), where)));
    }
    return branches;
  }
  template <class Values>
  RunAll<Values> start_group(Branches branches, Mode mode) const {
    return detail::Access::make<RunAll<Values>>(
        detail::Group::start(core(), std::move(branches), mode));
  }
};

}  // namespace solo
