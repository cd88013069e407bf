#include "job/fixture.hpp"

namespace traps_test {

using namespace job_fixture;
using Traps = JobTest;

TEST_F(Traps, D_2_a_broad_catch_round_another_job_cannot_swallow_this_one_s_cancellation) {
  const auto other = start({}, sleeps(1s));
  const auto job = start({}, awaits(other));
  other.cancel();
  job.cancel();
  expect_run("");
}

TEST_F(Traps, a_swallowed_checkpoint_does_not_let_the_body_past_its_next_wait) {
  start({}, [&](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    log_thrown([&] { ctx.check(); });
    co_await yield();
    log("continued");
  });
  expect_run("Cancelled(manual)");
}

TEST_F(Traps, D_3_a_cancelled_caught_at_a_wait_is_always_another_job_s) {
  const auto child = make({.timeout = 1ms}, sleeps(1s));
  watch(start({.key = "a"}, [&](Ctx ctx) -> Task<> {
    const Body run_child = runs(child);
    co_await attempt(run_child(ctx));
  }));
  expect_run("caught Cancelled(timeout), a Done()");
}

TEST_F(Traps, a_context_call_that_is_not_awaited_does_nothing) {
  const auto job = start({}, lends(1s));
  const Task<> section = kept->uncancellable(log.note("section"));
  const Task<> joined = kept->join(throws("joined"));
  job.cancel();
  EXPECT_TRUE(job.is_cancelled());
  expect_run("");
}

TEST_F(Traps, a_child_that_waits_through_its_parent_s_context_still_stops) {
  const auto child = watch(make({.key = "child"}, [&](Ctx) -> Task<> {
    co_await kept->join(step(5ms, "joined"));
    log("continued");
  }));
  start({}, lends(1s));
  kept->start(child);
  child.cancel();
  expect_run("joined, child Cancelled(manual)");
}

TEST_F(Traps, D_9_a_value_that_a_helper_returns_is_not_released_after_its_move) {
  const auto helper = [&](Ctx ctx) -> Task<Tracked> {
    Tracked& value = co_await ctx.join(acquire(1ms, "value"), dispose(release()));
    co_return std::move(value);
  };
  start({}, [&](Ctx ctx) -> Task<> { log("got " + (co_await helper(ctx)).name()); });
  expect_run("got value, ~value");
}

TEST_F(Traps, D_9_a_move_only_value_with_no_receiver_is_destroyed_once) {
  start(stubborn("a"), [&](Ctx) {
    return acquire(1ms, "unreceived");
  }).then([](Ctx, Tracked) {
    }).cancel();
  expect_run("~unreceived");
  const auto source = start({}, [&](Ctx) { return acquire(1ms, "shared"); });
  const auto first = source.shared();
  const auto second = source.shared();
  log("got " + loop.run(first).name());
  log_thrown([&] { loop.run(second); });
  expect_log("got shared, ~shared, StateError");
}

}  // namespace traps_test
