// Misuse of retry and with_timeout, each beside a form that compiles.

#include <chrono>
#include <string>

#include "solo/job.hpp"

using namespace std::chrono_literals;

solo::Task<int> fetch();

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
