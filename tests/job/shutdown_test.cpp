#include "job/fixture.hpp"

namespace shutdown_test {

using namespace job_fixture;

/// Its jobs run on a second loop, which the test destroys.
class Shutdown : public JobTest {
 public:
  Shutdown() {
    doomed->on_uncaught([this](const Failed& failure) {
      log("uncaught " + thrown_by([&] { failure.rethrow(); }));
    });
  }
  Job<> start_doomed(JobOptions options, const Body& body) {
    auto job = watch(make(std::move(options), body));
    job.start(*doomed);
    return job;
  }

  std::optional<solo::testing::TestLoop> doomed{std::in_place};
};

TEST_F(Shutdown, D_6_every_job_ends_cancelled_children_first_and_its_cleanup_runs) {
  const auto job = start_doomed(stubborn("a"), [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    ctx.on_discard(log.note("rollback"));
    ctx.start(watch(make(stubborn("child"), sleeps(1s))));
    co_await ctx.join(step(1s, "joined"));
  });
  watch(job.then({.key = "next"}, lends(0ms)));
  watch(spawn(*doomed, {.key = "unstarted"}, lends(0ms)));
  doomed.reset();
  expect_log(
      "unstarted Cancelled(shutdown), child Cancelled(shutdown), ~local, rollback, "
      "a Cancelled(shutdown), next Cancelled(shutdown)");
}

TEST_F(Shutdown, a_cleanup_that_is_cut_short_is_reported_and_the_others_run) {
  start_doomed({.key = "a"}, lends(1s));
  kept->on_dispose(log.note("older"));
  kept->on_dispose(slowly(1ms, "slow"));
  doomed.reset();
  expect_log("uncaught StateError, older, a Cancelled(shutdown)");
}

TEST_F(Shutdown, D_8_work_beside_a_job_and_groups_are_wound_up_too) {
  const auto holds = [&](const char* name) -> Task<> {
    const Tracked local(log, name);
    co_await sleep(1s);
  };
  start_doomed({.key = "a"}, [&](Ctx ctx) {
    ctx.unattended([&] { return holds("unattended"); });
    return ctx.abandonable(holds("abandoned"));
  }).cancel();
  doomed->advance(0ms);
  start_doomed({.key = "b"}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run_all(ctx.child(sleeps(1s)), ctx.child(log.note("returned")));
  });
  doomed->advance(0ms);
  doomed.reset();
  expect_log("a Cancelled(manual), returned, ~unattended, ~abandoned, b Cancelled(shutdown)");
}

TEST_F(Shutdown, D_9_handles_contexts_channels_and_awaitables_may_outlive_the_loop) {
  const Channel<int> channel;
  each(*doomed, channel, [](Ctx, int) {});
  const auto job = start_doomed({.key = "a"}, [&](Ctx ctx) -> Task<> {
    kept.emplace(ctx);
    co_await gate;
    log("continued");
  });
  doomed.reset();
  gate.open();
  channel.send(1);
  log_thrown([&] { kept->loop(); });
  watch(job.then({.key = "next"}, lends(0ms)));
  start({}, awaits(job));
  expect_run(
      "a Cancelled(shutdown), StateError, next Cancelled(chain), caught Cancelled(shutdown)");
}

TEST_F(Shutdown, D_10_a_job_of_another_loop_cannot_be_awaited) {
  start({}, awaits(start_doomed({.key = "a"}, sleeps(1ms))));
  doomed->run();
  expect_run("caught ArgumentError, a Done()");
  log_thrown([&] { loop.run(spawn(*doomed, sleeps(1s))); });
  expect_log("ArgumentError");
}

TEST_F(Shutdown, a_job_started_by_the_shutdown_is_cancelled_and_a_cut_release_is_reported) {
  start_doomed({.key = "a"}, [&](Ctx ctx) -> Task<> {
    co_await ctx.abandonable(acquire(1ms, "x"), dispose(release(1s)));
  }).cancel();
  doomed->advance(5ms);
  start_doomed({.key = "b"}, lends(1s));
  kept->on_cancel([&] { watch(spawn(kept->loop(), {.key = "late"}, lends(0ms))); });
  doomed.reset();
  expect_log(
      "a Cancelled(manual), late Cancelled(shutdown), b Cancelled(shutdown), uncaught StateError, "
      "~x");
}

TEST_F(Shutdown, GRP_9_the_error_of_a_group_whose_waiter_is_cut_off_is_not_lost) {
  const auto failing = make({}, fails(1ms));
  const auto slow = make(stubborn("slow"), sleeps(1s));
  start_doomed({.key = "a"}, [&](Ctx ctx) -> Task<> { co_await ctx.run_all(failing, slow); });
  doomed->advance(1ms);
  doomed.reset();
  expect_log("a Cancelled(shutdown), uncaught boom");
}

}  // namespace shutdown_test
