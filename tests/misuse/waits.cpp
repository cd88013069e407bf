// Misuse of retry, with_timeout and first_of, each beside a form that compiles.

#include <chrono>
#include <string>

#include "solo/job.hpp"
#include "solo/toolkit.hpp"

using namespace std::chrono_literals;

solo::Task<int> fetch();

struct Aggregate {
  static const char* what() noexcept;
  bool ready(solo::Waker& waker);
  void take();
  solo::WaitQueue::Place place;
};

solo::Task<> selects([[maybe_unused]] solo::JobContext ctx, solo::ChildJob<> child,
                     solo::Channel<int> channel) {
#ifdef FIRST_OF_A_CHILD
  co_await solo::first_of(ctx.run(child), fetch());
#elif defined(FIRST_OF_TWO_SENDS)
  co_await solo::first_of(channel.send(1), channel.send(2));
#elif defined(AGGREGATE_WAIT)
  co_await Aggregate{};
#else
  co_await solo::first_of(child, channel.send(1));
#endif
}

solo::Task<> awaits(solo::JobContext ctx, solo::ChildJob<> child, std::string text) {
  const solo::RetryPolicy policy{.attempts = 5};
#ifdef RETRY_OF_A_TASK
  co_await solo::retry(policy, fetch());
#else
  co_await solo::retry(policy, fetch);
#endif
#ifdef TIMEOUT_OF_A_CHILD
  co_await solo::with_timeout(1s, ctx.run(child));
#else
  co_await ctx.run(child);
#endif
#ifdef BRACED_POLICY
  co_await solo::retry({.attempts = 5}, fetch);
#endif
#ifdef OWNING_TIMED_ACTION
  co_await solo::with_timeout(1s, [text] { return fetch(); });
#else
  co_await solo::with_timeout(1s, [&text] { return text.size(); });
#endif
}
