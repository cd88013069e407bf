#pragma once

#include <concepts>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/body.hpp"
#include "solo/job/options.hpp"
#include "solo/loop/loop.hpp"

namespace solo {

class JobContext;
template <class T>
class RemoteJob;

/// `ValueFuture` and `OutcomeFuture` are what `job.value()` and `job.done()` give: awaitable any
/// number of times.
template <class T>
using ValueFuture = detail::JobFuture<detail::ValueWait<T>>;
template <class T>
using OutcomeFuture = detail::JobFuture<detail::OutcomeWait<T>>;

namespace detail {

/// Gives a continuation or a shared handle its options and its source.
SOLO_API void attach_follower(JobCore& follower, Kind kind, FollowerOptions&& options,
                              JobCore& source);
/// The finished job that a running continuation follows.
SOLO_API JobCore& source_of(const JobCore& continuation) noexcept;

/// The body of a continuation. It keeps the value, so that `F` may take it by reference.
template <class T, class F, class Context = JobContext>
class Continuation {
  static constexpr bool takes_rvalue = std::invocable<F&, Context, T&&>;
  using Argument = std::conditional_t<takes_rvalue, T&&, T&>;

 public:
  explicit Continuation(F body) : body_(std::move(body)) {}

  auto operator()(Context ctx) {
    if constexpr (check_body<F, Context, Argument>()) {
      value_.emplace(static_cast<TypedJob<T>&>(source_of(*Access::core(ctx))).deliver());
      return body_(std::move(ctx), static_cast<Argument>(*value_));
    }
  }

 private:
  F body_;
  std::optional<T> value_;
};

/// The job of a shared handle. It is a type of its own so that only `shared()` compiles a copy.
template <class T>
class SharedJob final : public TypedJob<T> {
 public:
  using TypedJob<T>::TypedJob;

 private:
  void share_value_of(JobCore& source) override {
    this->copy_value_of(static_cast<TypedJob<T>&>(source));
  }
};

}  // namespace detail

/// A handle to a job that gives a `T`. `co_await job` is `co_await job.value()`.
template <class T = void>
class Job : public AnyJob {
  using Where = std::source_location;

 public:
  using result_type = T;

  Job() = default;

  /// Awaits the value, or throws the job's error or `Cancelled`. Calling this observes the job, so
  /// its failure is the caller's to handle. A value that cannot be copied can be taken once.
  /// Cancelling the waiter does not cancel this job.
  [[nodiscard]] ValueFuture<T> value() const { return observed<ValueFuture<T>>(); }
  /// Awaits the `Outcome<T>`, and never throws it. Calling this observes the job.
  [[nodiscard]] OutcomeFuture<T> done() const { return observed<OutcomeFuture<T>>(); }

  /// Lets a coroutine of another library await the value, on the loop's thread. It is resumed there
  /// on a turn of its own, and may be destroyed or cancelled meanwhile, which leaves the job
  /// running and unobserved. If what it would resume on is destroyed, the wait throws
  /// `Cancelled(shutdown)`.
  auto operator co_await() const { return value().operator co_await(); }

  /// Null until the end, and valid while a handle to the job exists. Reading it does not count as
  /// observing a failure.
  const Outcome<T>* outcome() const& {
    return is_finished() ? &static_cast<detail::TypedJob<T>&>(*core_).result : nullptr;
  }
  [[deprecated("the outcome may die with this temporary: keep the handle in a variable")]]
  const Outcome<T>* outcome() const&& {
    return outcome();
  }

  /// Calls `listener`, with the outcome if it takes one, at the end, or now if that has passed.
  template <detail::Listener<Outcome<T>> F>
  Remover when_finished(F listener) const {
    return detail::when_finished(
        core(),
        detail::make_listener(std::move(listener), [](detail::JobCore& job) -> const Outcome<T>& {
          return static_cast<detail::TypedJob<T>&>(job).result;
        }));
  }

  /// Makes a root job that runs `body(JobContext[, value])` after this one ends `Done`, and fails
  /// with it otherwise. Cancellation crosses the link both ways. A job has one continuation or any
  /// number of shared handles.
  template <class F>
  auto then(F&& body, Where where = detail::Site<F>::current()) const {
    return continue_with({}, std::forward<F>(body), where);
  }
  template <class F>
  auto then(FollowerOptions options, F&& body, Where where = detail::OptionsSite::current()) const {
    return continue_with(std::move(options), std::forward<F>(body), where);
  }

  /// A handle that other threads may use. A state error if nobody has started or enqueued the job.
  RemoteJob<T> remote() const { return detail::Access::make<RemoteJob<T>>(*this); }

  /// Makes a job that ends as this one does, and that can be cancelled without touching it.
  Job shared(Where where = Where::current()) const { return share({}, where); }
  Job shared(FollowerOptions options, Where where = detail::OptionsSite::current()) const {
    return share(std::move(options), where);
  }

 protected:
  friend struct detail::Access;
  explicit Job(detail::Ref<detail::JobCore> core) noexcept : AnyJob(std::move(core)) {}

 private:
  template <class Future>
  Future observed() const {
    ++core().readers;
    return detail::Access::make<Future>(core_);
  }

  template <class F>
  auto continue_with(FollowerOptions&& options, F&& body, Where where) const {
    const auto scope = detail::Scope::plain(*core().loop);
    auto next = [&] {
      if constexpr (std::is_void_v<T>) {
        return detail::make_job<solo::Job, JobContext>(*scope, std::forward<F>(body), where);
      } else {
        return detail::make_job<solo::Job, JobContext>(
            *scope, detail::Continuation<T, std::decay_t<F>>(std::forward<F>(body)), where);
      }
    }();
    attach_follower(*detail::Access::core(next), detail::Kind::then, std::move(options), *core_);
    return next;
  }

  Job share(FollowerOptions&& options, Where where) const {
    Job handle(detail::make_ref<detail::SharedJob<T>>(*detail::Scope::plain(*core().loop), where));
    attach_follower(*handle.core_, detail::Kind::shared, std::move(options), *core_);
    return handle;
  }
};

/// A job that starts only when something takes it, and so may become a child.
template <class T = void>
class ChildJob : public Job<T> {
 public:
  ChildJob() = default;

 protected:
  friend struct detail::Access;
  explicit ChildJob(detail::Ref<detail::JobCore> core) noexcept : Job<T>(std::move(core)) {}
};

/// What `solo::deferred` makes: a job that may become a child, or be started as a root.
template <class T = void>
class DeferredJob : public ChildJob<T> {
 public:
  DeferredJob() = default;

  /// Starts the job within the call, on the loop that made it or is running on this thread. A state
  /// error if there is no such loop, or if the job has started or ended.
  void start() const { detail::start_root(this->core(), nullptr); }
  void start(Loop& loop) const { detail::start_root(this->core(), &detail::core_of(loop)); }

 private:
  friend struct detail::Access;
  explicit DeferredJob(detail::Ref<detail::JobCore> core) noexcept : ChildJob<T>(std::move(core)) {}
};

namespace detail {

template <class X>
concept JobHandle = std::derived_from<Plain<X>, Job<typename Plain<X>::result_type>>;

template <JobHandle X>
struct Adapter<X> {
  static auto adapt(const X& job) { return ValueWait<typename X::result_type>(job.value()); }
};

}  // namespace detail
}  // namespace solo
