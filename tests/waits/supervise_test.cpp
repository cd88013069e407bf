#include <vector>

#include "waits/fixture.hpp"

namespace supervise_test {

using namespace waits_fixture;

struct Device {
  solo::Task<> poll() {
    if (++polls % 3 == 0) throw Boom("no reply");
    co_return;
  }
  int polls = 0;
};

// [supervise]
solo::Task<> poll_forever(Device& device) {
  const solo::Stream<solo::TimePoint> ticks = solo::every(1s);
  while (co_await ticks.next()) co_await device.poll();
}

solo::Task<> keep_polling(Device& device, std::vector<std::string>& warnings) {
  const solo::SupervisePolicy policy{
      .delay = 500ms,
      .on_failure = [&](const solo::Failed& failure) { warnings.push_back(failure.message()); }};
  co_await solo::supervise(policy, [&] { return poll_forever(device); });
}
// [/supervise]

class Supervise : public WaitsTest {
 public:
  /// Logs the time, and fails after the next of `runs`. It returns once they are used up.
  Task<int> service() {
    log(std::to_string(loop.elapsed() / 1ms));
    if (next_run == runs.size()) co_return 7;
    co_await fail(runs[next_run++]);
    co_return 0;
  }
  Job<> supervising(const SupervisePolicy& policy) {
    return awaiting("a", supervise(policy, [this] { return service(); }));
  }

  std::vector<Duration> runs;
  std::size_t next_run = 0;
  Callback<void(const Failed&)> heard = [this](const Failed& failure) { log(failure.message()); };
};

TEST_F(Supervise, SUP_1_pauses_grow_and_start_again_after_a_healthy_run) {
  runs = {0ms, 0ms, 0ms, 100ms, 0ms};
  supervising({.delay = 10ms,
               .max_delay = 30ms,
               .jitter = 0,
               .healthy_after = 100ms,
               .on_failure = [](const Failed&) {}});
  expect_run("0, 10, 30, 60, 170, 190, a 7");
}

TEST_F(Supervise, SUP_2_each_failure_is_heard_once_by_the_policy_or_else_as_a_stray_error) {
  runs = {0ms};
  supervising({.jitter = 0, .on_failure = heard});
  expect_run("0, boom, 100, a 7");
  next_run = 0;
  supervising({.jitter = 0});
  expect_run("100, uncaught boom, 200, a 7");
}

TEST_F(Supervise, SUP_3_an_error_that_restart_if_refuses_is_thrown_and_not_heard) {
  runs = {0ms};
  supervising({.restart_if = [](const Failed&) { return false; }, .on_failure = heard});
  expect_run("0, a caught boom");
}

TEST_F(Supervise, SUP_1_SUP_3_a_childs_timeout_restarts_it_and_any_other_cancellation_ends_it) {
  const SupervisePolicy policy{.on_failure = [this](const Failed&) { log("heard"); }};
  watch(start({.key = "a"}, [&](Ctx ctx) {
    return supervise(policy, [this, ctx]() -> Task<> {
      if (++next_run == 3) throw Cancelled("enough");
      const auto child = ctx.child({.timeout = 1ms}, sleeps(1h));
      co_await ctx.run(child);
    });
  }));
  expect_run("heard, heard, a Cancelled(body: enough)");
}

TEST_F(Supervise, SUP_3_a_cancellation_stops_it_and_it_has_no_limit_of_its_own) {
  Device device;
  std::vector<std::string> warnings;
  const Job<> job = running("poller", keep_polling(device, warnings));
  loop.advance(1h);
  job.cancel();
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
  EXPECT_GT(warnings.size(), 100U);
  EXPECT_EQ(warnings.size(), static_cast<std::size_t>(device.polls / 3));
}

TEST_F(Supervise, KIT_1_a_policy_out_of_range_is_an_argument_error) {
  log_thrown([&] { supervising({.factor = 0.5}); });
  log_thrown([&] { supervising({.healthy_after = -1s}); });
  expect_log("ArgumentError, ArgumentError");
}

}  // namespace supervise_test
