// Misuse of jobs that must not compile, each beside the form that is right.

#include "solo/job.hpp"

using solo::JobContext;
using solo::Task;

/// CHI-1.
void only_an_unstarted_job_is_a_child(const JobContext& ctx, const solo::Job<>& source) {
  const auto body = [](JobContext) {};
#ifdef CONTINUATION_AS_CHILD
  ctx.start(source.then(body));
#else
  source.then(body);
  ctx.start(ctx.child(body));
#endif
}

Task<> a_nursery_takes_bodies_and_gives_nothing(const JobContext& ctx) {
  return ctx.nursery([&](solo::Nursery n) {
#ifdef HANDLE_IN_A_NURSERY
    n.start(ctx.child([](JobContext) {}));
#else
    n.start([](JobContext) {});
#endif
#ifdef BLOCK_WITH_A_VALUE
    return 1;
#endif
  });
}

void a_body_takes_its_context_by_value(solo::Loop& loop) {
#ifdef BODY_WITHOUT_CONTEXT
  solo::spawn(loop, [] { return 1; });
#else
  solo::spawn(loop, [](JobContext) { return 1; });
#endif
#ifdef CONTEXT_BY_REFERENCE
  solo::spawn(loop, [](const JobContext&) -> Task<> { co_return; });
#else
  solo::spawn(loop, [](JobContext) -> Task<> { co_return; });
#endif
}

void nothing_awaits_a_callback(const JobContext& ctx) {
#ifdef COROUTINE_AS_CALLBACK
  ctx.on_cancel([]() -> Task<> { co_await solo::sleep(); });
#else
  ctx.on_discard([]() -> Task<> { co_await solo::sleep(); });
#endif
}

/// RES-2.
Task<> a_wait_has_one_release(JobContext ctx) {
  const auto open = [] { return 1; };
  const auto close = [](int) {};
#ifdef TWO_RELEASES
  co_await ctx.join(open, solo::dispose(close), solo::discard(close));
#else
  co_await ctx.join(open, solo::dispose(close));
#endif
}

/// D-13.
solo::Key a_key_has_equality() {
  struct Id {
    int value;
  };
#ifdef KEY_WITHOUT_EQUALITY
  return Id{1};
#else
  return Id{1}.value;
#endif
}

void a_match_is_exhaustive(const solo::Outcome<>& outcome) {
#ifdef INCOMPLETE_MATCH
  outcome.match([](solo::Done<>) {}, [](const solo::Failed&) {});
#else
  outcome.match([](solo::Done<>) {}, [](const solo::Failed&) {}, [](const solo::Cancelled&) {});
#endif
}

#pragma GCC diagnostic error "-Wdeprecated-declarations"
const solo::Outcome<int>* outcome_of(const solo::Job<int>& job) {
#ifdef OUTCOME_OF_A_TEMPORARY
  return job.shared().outcome();
#else
  return job.outcome();
#endif
}
