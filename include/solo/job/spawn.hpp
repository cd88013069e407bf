#pragma once

#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/context.hpp"
#include "solo/job/nursery.hpp"
#include "solo/loop/event_loop.hpp"

// Jobs without a controller.

SOLO_BEGIN_COROUTINES

namespace solo {

namespace detail {

SOLO_API void apply(JobCore& job, JobOptions&& options);

inline Ref<Scope> plain_scope(Loop& loop) {
  detail::core_of(loop).require_own_thread();
  return Scope::plain(detail::core_of(loop));
}

template <template <class> class Handle, class F>
auto make_plain_job(Scope& scope, JobOptions* options, F&& body, std::source_location where) {
  auto job = make_job<Handle, JobContext>(scope, std::forward<F>(body), where);
  if (options != nullptr) apply(*Access::core(job), std::move(*options));
  return job;
}

template <class F>
auto spawn(Loop& loop, JobOptions* options, F&& body, std::source_location where) {
  auto job = make_plain_job<Job>(*plain_scope(loop), options, std::forward<F>(body), where);
  start_later(*Access::core(job));
  return job;
}

template <class X, class F>
Job<> each(Loop& loop, JobOptions* options, X&& source, F&& on_event, std::source_location where) {
  Job<> job = make_plain_job<Job>(
      *plain_scope(loop), options,
      make_each_body<JobContext>(std::forward<X>(source), std::forward<F>(on_event)), where);
  set_kind(*Access::core(job), Kind::each);
  start_root(*Access::core(job), &core_of(loop));
  return job;
}

}  // namespace detail

/// Makes a root `Job` with no controller, which starts on a later turn. It owns `body`, which takes
/// a `JobContext` by value and returns a value or a `Task`.
template <class F>
auto spawn(Loop& loop, F&& body, std::source_location where = detail::Site<F>::current()) {
  return detail::spawn(loop, nullptr, std::forward<F>(body), where);
}
template <class F>
auto spawn(Loop& loop, JobOptions options, F&& body,
           std::source_location where = detail::OptionsSite::current()) {
  return detail::spawn(loop, &options, std::forward<F>(body), where);
}

/// Makes a `DeferredJob`, which starts when a parent takes it, or in its `start`.
template <class F>
auto deferred(F&& body, std::source_location where = detail::Site<F>::current()) {
  return detail::make_plain_job<DeferredJob>(*detail::Scope::ambient(), nullptr,
                                             std::forward<F>(body), where);
}
template <class F>
auto deferred(JobOptions options, F&& body,
              std::source_location where = detail::OptionsSite::current()) {
  return detail::make_plain_job<DeferredJob>(*detail::Scope::ambient(), &options,
                                             std::forward<F>(body), where);
}

/// `ctx.each` as a root job. It starts within the call.
template <class X, class F>
auto each(Loop& loop, X&& source, F&& on_event,
          std::source_location where = detail::Site<X, F>::current()) {
  return detail::each(loop, nullptr, std::forward<X>(source), std::forward<F>(on_event), where);
}
template <class X, class F>
auto each(Loop& loop, JobOptions options, X&& source, F&& on_event,
          std::source_location where = detail::OptionsSite::current()) {
  return detail::each(loop, &options, std::forward<X>(source), std::forward<F>(on_event), where);
}

namespace detail {

/// Runs the loop until the job has finished. If it cannot, it throws, and first cancels the job if
/// `is_own`.
SOLO_API void run_to_end(EventLoop& loop, JobCore& job, bool is_own);

template <class X>
struct Runner {
  template <class Y>
  static auto run(EventLoop& loop, Y&& awaited) {
    static_assert(Awaitable<Y>, "run takes a job, a Task or another awaitable");
    if constexpr (JobHandle<X>) {
      return run_job<ResultOf<X>>(loop, job_of(awaited.value()), false);
    } else {
      using T = std::remove_cvref_t<Awaited<Y>>;
      Task<T> task = await_kept<T, Kept<Y>>(detail::keep_action(std::forward<Y>(awaited)));
      auto job = solo::spawn(
          loop, [task = std::move(task)](JobContext) mutable { return std::move(task); });
      return run_job<T>(loop, job_of(job.value()), true);
    }
  }

 private:
  template <class T, class K>
  static Task<T> await_kept(K kept) {
    co_return co_await static_cast<K&&>(kept);
  }

  template <class T>
  static T run_job(EventLoop& loop, const Ref<JobCore>& job, bool is_own) {
    run_to_end(loop, *job, is_own);
    return static_cast<TypedJob<T>&>(*job).deliver();
  }
};

}  // namespace detail
}  // namespace solo

SOLO_END_COROUTINES
