// Where a cancellation says that it came from.

#include "safety/fixture.hpp"

namespace reasons_test {

using namespace safety_fixture;

class Reasons : public SafetyTest {
 public:
  void expect_from(const AnyJob& job, const char* reason, const std::string& line,
                   Where where = Where::current()) {
    loop.run();
    const Cancelled& cancelled = job.outcome()->cancelled();
    expect_text(cancelled.reason().name(), reason, where);
    expect_text(cancelled.where().file_name() + (":" + std::to_string(cancelled.where().line())),
                line, where);
  }
  const Body waits = sleeps(1s);
};

TEST_F(Reasons, CAN_15_a_cancellation_that_follows_from_another_names_that_one_s_line) {
  const auto grandchild = make({}, waits);
  const auto parent = start({}, runs(make({}, runs(grandchild))));
  const auto next = parent.then([](Ctx) {});
  const std::string line = line_below(1);
  parent.cancel();
  expect_from(grandchild, "parent", line);
  expect_from(next, "chain", line);

  const auto loser = make({}, waits);
  const std::string winners = line_below(1);
  const auto winner = deferred(sleeps(1ms));
  start({}, [&](Ctx ctx) -> Task<> { co_await ctx.race(winner, loser); });
  expect_from(loser, "sibling", winners);
}

TEST_F(Reasons, CAN_15_a_policy_or_a_close_names_the_call_that_brought_it_about) {
  const auto running = device->enqueue({.key = 1}, waits);
  loop.advance(1ms);
  const auto queued = device->enqueue({.key = 1}, waits);
  std::string line = line_below(1);
  device->enqueue({.key = 1, .policy = Policy::restart}, waits);
  expect_from(running, "replaced", line);
  expect_from(queued, "replaced", line);

  const auto first = device->enqueue(waits);
  const auto second = device->enqueue(waits);
  loop.advance(1ms);
  line = line_below(1);
  device->close();
  expect_from(first, "closed", line);
  expect_from(second, "closed", line);
  expect_from(device->enqueue(waits), "closed", line_below(0));
}

TEST_F(Reasons, CAN_15_with_no_call_to_name_it_names_the_job_s_own_line) {
  expect_from(device->enqueue([](Device::Context<Off>) {}), "rules", line_below(0));
  expect_from(device->enqueue({.timeout = 1ms}, waits), "timeout", line_below(0));

  std::string line = line_below(1);
  const auto ruled = device->enqueue([&](OnlyOn ctx) { return waits(ctx); });
  loop.advance(1ms);
  device->external_set_state(Off{});
  expect_from(ruled, "rules", line);

  device = solo::make<Device>(loop, LaneOptions{.capacity = 1});
  line = line_below(1);
  const auto dropped = device->enqueue(waits);
  const auto refused = device->enqueue(waits);
  device.reset();
  expect_from(dropped, "closed", line);
  EXPECT_EQ(refused.outcome()->cancelled().where().line(), refused.where().line());
}

TEST_F(Reasons, TIM_5_a_caller_s_own_timeout_reason_is_not_withdrawn_as_the_job_s_expiry) {
  for (const Timeout timeout : {Timeout(), Timeout(1h)}) {
    const auto job = start({.timeout = timeout}, [&](Ctx ctx) {
      ctx.on_dispose(slowly(10ms, "cleanup"));
      kept.emplace(ctx);
      return sleep(2ms);
    });
    // The section outlasts the body, and ends during the cleanup.
    start({}, [&](Ctx) { return kept->uncancellable(sleep(5ms)); });
    job.cancel(TimeoutCancelReason(1s));
    expect_run("cleanup");
    expect_outcome(job, "Cancelled(timeout)");
  }
}

}  // namespace reasons_test
