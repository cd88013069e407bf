#include "job/fixture.hpp"

namespace cleanup_test {

using namespace job_fixture;
using Cleanup = JobTest;

TEST_F(Cleanup, RES_1_RES_6_dispose_always_runs_and_discard_unless_the_job_is_done) {
  const auto run = [&](const Body& ending) {
    return start({}, [&, ending](Ctx ctx) {
      ctx.on_dispose(log.note("dispose"));
      ctx.on_discard(log.note("discard"));
      ctx.on_dispose(log.note("removed"))();
      ctx.on_discard(log.note("removed"))();
      return ending(ctx);
    });
  };
  run(sleeps(1ms));
  expect_run("dispose");
  run(fails(1ms));
  expect_run("discard, dispose, uncaught boom");
  run(sleeps(1ms)).cancel();
  expect_run("discard, dispose");
}

TEST_F(Cleanup, RES_2_RES_6_a_release_is_pushed_as_its_result_is_delivered) {
  start({}, [&](Ctx ctx) -> Task<> {
    auto running = ctx.run(make({}, [&](Ctx) { return acquire(1ms, "run"); }), dispose(release()));
    co_await ctx.join(acquire(1ms, "join"), dispose(release()));
    co_await ctx.abandonable(acquire(1ms, "abandonable"), dispose(release()));
    co_await ctx.uncancellable(acquire(1ms, "section"), dispose(release()));
    co_await ctx.join(acquire(1ms, "discard"), discard(release()));
    const Tracked& value = co_await running;
    log("got " + value.name());
  });
  expect_run(
      "got run, release run, release section, release abandonable, release join, ~discard, ~join, "
      "~abandonable, ~section, ~run");
}

TEST_F(Cleanup, RES_3_a_result_that_is_not_delivered_is_released_before_the_body_ends) {
  start({}, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.join(acquire(1ms, "value"), discard(release(10ms)));
    log("continued");
  }).cancel();
  expect_run("release value, ~value, ~local");
}

TEST_F(Cleanup, RES_4_D_1_entries_run_newest_first_one_at_a_time_and_are_never_interrupted) {
  const auto job = start({}, lends(0ms));
  kept->on_dispose(slowly(1ms, "oldest"));
  kept->on_dispose([&] { kept->on_dispose(slowly(5ms, "pushed")); });
  kept->on_dispose(slowly(10ms, "newest"));
  loop.advance(5ms);
  job.cancel();
  expect_run("newest, pushed, oldest");
  EXPECT_TRUE(loop.elapsed() == 16ms);
}

TEST_F(Cleanup, RES_5_skipped_discards_run_last_if_a_cancellation_then_arrives) {
  const auto job = start({}, lends(0ms));
  kept->on_dispose(log.note("oldest"));
  kept->on_discard(log.note("judged later"));
  kept->on_dispose(slowly(10ms, "slow"));
  kept->on_discard(log.note("older"));
  kept->on_discard(log.note("newer"));
  loop.advance(5ms);
  job.cancel();
  expect_run("slow, judged later, oldest, newer, older");
}

TEST_F(Cleanup, RES_7_D_9_disown_moves_out_that_very_object_and_drops_its_release) {
  start({}, [&](Ctx ctx) -> Task<> {
    Tracked& value = co_await ctx.join(acquire(1ms, "value"), dispose(release()));
    Tracked twin(log, "value");
    log(ctx.disown(twin) ? "took the twin" : "not the twin");
    log(ctx.disown(value)->name());
    log(ctx.disown(value) ? "twice" : "once");
  });
  expect_run("not the twin, value, ~value, once, ~value");
}

TEST_F(Cleanup, D_9_a_returned_value_is_handed_over_only_if_the_job_ends_done) {
  const auto body = [&](Ctx ctx) -> Task<Tracked> {
    ctx.on_dispose(slowly(10ms, "cleanup"));
    Tracked& value = co_await ctx.join(acquire(1ms, "value"), dispose(release()));
    co_return std::move(value);
  };
  log("got " + loop.run(start({}, body)).name());
  expect_log("cleanup, got value, ~value");
  const auto cancelled = start({}, body);
  loop.advance(5ms);
  cancelled.cancel();
  expect_run("cleanup, release value, ~value");
  const auto direct = [&](Ctx ctx) { return ctx.join(acquire(1ms, "direct"), dispose(release())); };
  log("got " + loop.run(start({}, direct)).name());
  expect_log("got direct, ~direct");
}

TEST_F(Cleanup, RES_8_an_abandoned_result_is_released_whenever_it_arrives) {
  const auto abandon = [&](Duration arrival) {
    watch(start({.key = "a"}, [&, arrival](Ctx ctx) -> Task<> {
      ctx.on_dispose(log.note("older"));
      ctx.on_dispose(slowly(10ms, "newer"));
      ctx.start(watch(make(stubborn("child"), sleeps(10ms))));
      co_await ctx.abandonable(acquire(arrival, "x"), discard(release(8ms)));
    })).cancel();
  };
  abandon(5ms);
  expect_after(13ms, "child Done(), release x, ~x");
  expect_after(9ms, "");
  expect_run("newer, older, a Cancelled(manual)");
  abandon(11ms);
  expect_run("child Done(), newer, release x, older, a Cancelled(manual), ~x");
  abandon(30ms);
  expect_run("child Done(), newer, older, a Cancelled(manual), release x, ~x");
}

TEST_F(Cleanup, RES_9_D_9_a_result_after_the_body_s_end_is_delivered_and_disposed_of) {
  const auto acquire_beside = [&](Duration arrival) {
    watch(start({.key = "a"}, lends(1ms)));
    kept->start(make({}, sleeps(10ms)));
    kept->unattended([&, arrival]() -> Task<> {
      const Tracked& value = co_await kept->join(acquire(arrival, "x"), discard(release()));
      log("got " + value.name());
    });
  };
  acquire_beside(5ms);
  expect_run("got x, release x, a Done(), ~x");
  acquire_beside(20ms);
  loop.on_uncaught([&](const Failed& failure) { log(failure.is<StateError>() ? "refused" : "?"); });
  expect_run("a Done(), release x, ~x, refused");
  acquire_beside(5ms);
  loop.advance(2ms);
  kept->job().cancel();
  expect_run("a Cancelled(manual), release x, ~x");
}

TEST_F(Cleanup, RES_10_ERR_6_an_error_in_cleanup_is_stray_and_stops_nothing) {
  start(seen("a"), lends(0ms));
  kept->on_dispose(log.note("oldest"));
  kept->on_dispose([] { return fail(1ms, "slow"); });
  kept->on_dispose(throws("quick"));
  expect_run(
      "start a, error a quick answered, answer a quick, error a slow answered, answer a slow, "
      "oldest, finish a Done()");
}

TEST_F(Cleanup, RES_2_RES_6_a_run_s_discard_is_dropped_at_done_and_unused_if_the_child_fails) {
  const auto gives = make({}, [&](Ctx) { return acquire(1ms, "value"); });
  const auto failing = make({}, fails(1ms));
  start({}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run(gives, discard(release()));
    co_await ctx.run(failing, dispose(log.note("release")));
  }).ignore_failure();
  expect_run("release value, ~value");
  const auto again = make({}, [&](Ctx) { return acquire(1ms, "value"); });
  start({}, [&](Ctx ctx) -> Task<> { co_await ctx.run(again, discard(release())); });
  expect_run("~value");
}

TEST_F(Cleanup, RES_3_RES_8_ERR_6_an_error_in_the_release_of_an_undelivered_result_is_stray) {
  start({}, [](Ctx ctx) { return ctx.join(sleep(1ms), discard(throws("joined"))); }).cancel();
  start({}, [](Ctx ctx) { return ctx.abandonable(sleep(2ms), discard(throws("late"))); }).cancel();
  expect_run("uncaught joined, uncaught late");
}

TEST_F(Cleanup, RES_7_D_9_a_value_that_has_been_released_or_returned_cannot_be_disowned) {
  const auto job = start({}, [&](Ctx ctx) -> Task<Tracked> {
    auto& values = ctx.make<std::vector<Tracked*>>();
    ctx.on_dispose([&, ctx] {
      for (Tracked* value : values) log(ctx.disown(*value) ? "taken" : "refused");
    });
    values.push_back(&co_await ctx.join(acquire(1ms, "x"), dispose(release())));
    values.push_back(&co_await ctx.join(acquire(1ms, "y"), dispose(release())));
    co_return std::move(*values.back());
  });
  log("got " + loop.run(job).name());
  expect_log("release x, refused, refused, ~x, got y, ~y");
}

}  // namespace cleanup_test
