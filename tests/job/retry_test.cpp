#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "job/fixture.hpp"

namespace retry_test {

using namespace job_fixture;

class Retry : public JobTest {
 public:
  /// Logs the time of each attempt, and fails until `failures` are used up.
  Task<int> flaky() {
    log(std::to_string(loop.elapsed() / 1ms));
    if (++calls <= failures) throw Boom(calls == 2 ? "second" : "boom");
    co_return calls;
  }
  Job<int> retrying(const RetryPolicy& policy) {
    return start({}, [=, this](Ctx) { return retry(policy, [this] { return flaky(); }); });
  }
  std::string result_of(const Job<int>& job) { return to_string(loop.run(job.done())); }

  int failures = 1000;
  int calls = 0;
};

TEST_F(Retry, RTY_1_pauses_grow_up_to_max_delay_until_an_attempt_gives_a_value) {
  failures = 4;
  const auto job =
      retrying({.attempts = 9, .delay = 10ms, .factor = 3, .max_delay = 100ms, .jitter = 0});
  EXPECT_EQ(result_of(job), "Done(5)");
  expect_log("0, 10, 40, 130, 230");
}

TEST_F(Retry, RTY_1_the_last_error_is_thrown_with_no_pause_after_it) {
  EXPECT_EQ(result_of(retrying({.attempts = 2, .jitter = 0})), "Failed(second)");
  expect_log("0, 100");
  EXPECT_EQ(loop.elapsed(), 100ms);
}

TEST_F(Retry, RTY_1_a_delay_too_long_to_represent_becomes_the_longest) {
  const RetryPolicy policy{.delay = std::chrono::hours::max(), .max_delay = 1e30s, .jitter = 0};
  EXPECT_TRUE(policy.delay == Duration::max() && policy.max_delay == Duration::max());
  const auto job = retrying({.attempts = 2, .delay = std::chrono::years::max(), .jitter = 0});
  EXPECT_EQ(result_of(job), "Failed(second)");
  expect_log("0, 30000");
}

TEST_F(Retry, RTY_1_a_move_only_value_passes_and_a_throw_from_the_callable_counts) {
  const auto job = start({}, [this](Ctx) {
    return retry({}, [this] { return ++calls == 1 ? throw Boom() : acquire(1ms, "a"); });
  });
  EXPECT_EQ(loop.run(job).name(), "a");
  expect_log("~a");
}

TEST_F(Retry, RTY_2_retry_if_makes_an_error_final) {
  const auto job = retrying({.attempts = 9, .jitter = 0, .retry_if = [](const Failed& failure) {
                               return failure.message() != "second";
                             }});
  EXPECT_EQ(result_of(job), "Failed(second)");
  expect_log("0, 100");
}

TEST_F(Retry, RTY_2_a_cancellation_is_final_unless_it_is_a_childs_timeout) {
  const auto job = start({}, [this](Ctx ctx) {
    return retry({.attempts = 9}, [this, ctx] {
      if (++calls == 3) throw Cancelled("enough");
      return ctx.run(make({.timeout = 5ms}, sleeps(1s)));
    });
  });
  loop.run();
  expect_outcome(job, "Cancelled(body: enough)");
  EXPECT_EQ(calls, 3);
}

TEST_F(Retry, RTY_3_jitter_spreads_the_pauses_of_jobs_that_fail_together) {
  std::set<Duration> ends;
  for (int count = 0; count < 100; ++count) {
    const auto job = retrying({.attempts = 2, .delay = 100ms, .jitter = 0.5});
    job.ignore_failure();
    job.when_finished([&] { ends.insert(loop.elapsed()); });
  }
  loop.run();
  log.take();
  EXPECT_EQ(ends.size(), 100U);
  EXPECT_TRUE(*ends.begin() >= 50ms && *ends.begin() < 60ms);
  EXPECT_TRUE(*ends.rbegin() > 90ms && *ends.rbegin() <= 100ms);
}

TEST_F(Retry, RTY_4_a_cancellation_ends_the_pause) {
  const auto job = retrying({});
  expect_after(10ms, "0");
  job.cancel();
  expect_run("");
  expect_outcome(job, "Cancelled(manual)");
  EXPECT_EQ(loop.elapsed(), 10ms);
}

TEST_F(Retry, RTY_5_a_policy_out_of_range_is_an_argument_error) {
  const std::vector<RetryPolicy> policies{{.attempts = 0}, {.delay = -1ms}, {.max_delay = -1ms},
                                          {.factor = 0.5}, {.factor = NAN}, {.jitter = -0.1},
                                          {.jitter = 1.1}};
  for (const RetryPolicy& policy : policies) {
    EXPECT_EQ(thrown_by([&] { return retry(policy, [] {}); }), "ArgumentError");
  }
}

}  // namespace retry_test
