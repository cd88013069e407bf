#include "job/fixture.hpp"

namespace waits_test {

using namespace job_fixture;
using Waits = JobTest;

TEST_F(Waits, D_1_a_task_stops_where_it_is_waiting_and_its_timer_is_removed) {
  watch(start({.key = "a"}, [&](Ctx) { return attempt(step(1s, "woke")); })).cancel();
  expect_run("a Cancelled(manual)");
  EXPECT_TRUE(loop.elapsed() == 0ms);
}

TEST_F(Waits, D_1_a_wait_that_has_just_ended_does_not_let_a_cancelled_body_on) {
  const auto job = start({}, [&](Ctx) -> Task<> {
    co_await gate;
    log("continued");
  });
  gate.open();
  job.cancel();
  expect_run("");
}

TEST_F(Waits, D_1_waiting_on_a_job_does_not_cancel_it_or_hide_its_failure) {
  const auto awaited = watch(start({.key = "awaited"}, fails(10ms)));
  watch(start({.key = "waiter"}, awaits(awaited))).cancel();
  expect_run("waiter Cancelled(manual), awaited Failed(boom), uncaught boom");
}

TEST_F(Waits, D_1_a_foreign_awaitable_runs_to_its_end_and_its_late_error_is_covered) {
  start(seen("a"), [&](Ctx) -> Task<> {
    co_await gate;
    log("continued");
  }).cancel();
  expect_run("start a");
  gate.fail(Boom());
  expect_run("error a boom answered, finish a Cancelled(manual), answer a boom");
}

TEST_F(Waits, D_2_children_end_then_frames_die_innermost_first_then_cleanup_runs) {
  const auto inner = [&]() -> Task<> {
    const Tracked local(log, "inner");
    co_await sleep(1s);
  };
  start({}, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "outer");
    ctx.on_discard(log.note("rollback"));
    ctx.start(watch(make(stubborn("child"), sleeps(10ms))));
    co_await attempt(inner());
  }).cancel();
  expect_run("child Done(), ~inner, ~outer, rollback");
}

TEST_F(Waits, CAN_5_D_1_join_runs_its_action_to_the_end_and_then_the_body_stops) {
  const auto action = [&]() -> Task<Tracked> {
    log("called");
    co_await step(10ms, "first");
    co_await step(10ms, "second");
    co_return Tracked(log, "late value");
  };
  const auto job = start({}, [&](Ctx ctx) -> Task<> {
    co_await ctx.join(action);
    log("continued");
  });
  job.cancel();
  EXPECT_TRUE(job.is_cancelled());
  expect_log("called");
  expect_run("first, second, ~late value");
}

TEST_F(Waits, CAN_5_ERR_5_the_error_of_a_joined_action_comes_out_or_is_covered) {
  const auto body = [&](Ctx ctx) { return attempt(ctx.join(fail(1ms))); };
  start({}, body);
  expect_run("caught boom");
  start(seen("a"), body).cancel();
  expect_run("start a, error a boom answered, finish a Cancelled(manual), answer a boom");
}

TEST_F(Waits, CAN_5_CAN_6_CAN_7_an_action_may_be_a_plain_callable_or_an_awaitable) {
  gate.open();
  const auto job = start({}, [&](Ctx ctx) -> Task<int> {
    const auto one = [] { return 1; };
    co_await ctx.join(gate);
    int sum = co_await ctx.join(one);
    sum += co_await ctx.abandonable(one);
    sum += co_await ctx.uncancellable(one);
    co_return sum;
  });
  EXPECT_EQ(loop.run(job), 3);
}

TEST_F(Waits, CAN_6_D_8_an_abandoned_action_runs_on_with_all_that_it_may_borrow) {
  const auto child =
      make({.key = "child"}, [&, capture = Tracked(log, "capture")](Ctx ctx) -> Task<> {
        const Tracked local(log, "local");
        ctx.make<Tracked>(log, "made");
        ctx.on_dispose(log.note("cleanup"));
        co_await attempt(ctx.abandonable(step(10ms, "action")));
      });
  watch(child);
  watch(start({.key = "parent"}, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "parent's local");
    co_await ctx.run(child);
  })).cancel();
  expect_after(0ms, "cleanup, child Cancelled(parent), parent Cancelled(manual)");
  expect_run("action, ~local, ~made, ~capture, ~parent's local");
}

TEST_F(Waits, CAN_6_an_action_that_cancels_its_own_job_stops_the_body) {
  start({}, [&](Ctx ctx) -> Task<> {
    const auto action = [&] {
      ctx.job().cancel();
      return Tracked(log, "value");
    };
    co_await ctx.abandonable(action, discard(release()));
    log("continued");
  });
  expect_run("release value, ~value");
}

TEST_F(Waits, D_5_locals_die_with_the_body_and_made_objects_and_captures_after_cleanup) {
  start({}, [&, capture = Tracked(log, "capture")](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    ctx.on_dispose(slowly(1ms, "cleanup"));
    ctx.make<Tracked>(log, "older");
    ctx.make<Tracked>(log, "newer");
    ctx.start(watch(make({.key = "child"}, sleeps(5ms))));
    co_await sleep(1ms);
    log(capture.name());
  });
  expect_run("capture, ~local, child Done(), cleanup, ~newer, ~older, ~capture");
}

TEST_F(Waits, D_4_a_job_that_awaits_its_own_end_gets_deadlock) {
  const auto job = start({}, lends(10ms));
  const auto next = job.then(sleeps(0ms));
  kept->start(make({}, awaits(job)));
  kept->start(make({}, awaits(next)));
  kept->on_dispose([&] { return attempt(value_of(job)); });
  expect_run("caught Deadlock, caught Deadlock, caught Deadlock");
  expect_outcome(next, "Done()");
}

TEST_F(Waits, D_4_the_message_names_the_cycle_and_no_other_wait_is_refused) {
  DeferredJob<> second;
  const auto first = make({.key = "a"}, [&](Ctx) { return value_of(second); });
  second = make({.key = "b"}, [&](Ctx) -> Task<> {
    co_await sleep(1ms);
    co_await first;
  });
  start({}, awaits(first));
  first.start(loop);
  second.start(loop);
  expect_run("caught Deadlock");
  expect_text(second.outcome()->failed().message(),
              "deadlock: Job(b) awaits Job(a), which waits for Job(b). Make the call without "
              "awaiting it, or await it from outside the job.");
}

TEST_F(Waits, D_4_children_may_await_each_other_but_not_in_a_circle) {
  ChildJob<> second;
  const auto first = make({}, [&](Ctx) -> Task<> {
    co_await sleep(1ms);
    co_await attempt(value_of(second));
  });
  second = make({}, awaits(first));
  start({}, lends(0ms));
  kept->start(first);
  kept->start(second);
  expect_run("caught Deadlock, got it");
}

TEST_F(Waits, TIM_1_TIM_7_a_sleep_runs_in_full_on_the_virtual_clock_inside_a_section) {
  start({}, [&](Ctx ctx) { return ctx.uncancellable(step(24h, "woke")); }).cancel();
  expect_after(24h - 1ns, "");
  expect_after(1ns, "woke");
}

TEST_F(Waits, TIM_2_a_sleep_of_zero_or_less_ends_after_all_ready_work) {
  start({}, [&](Ctx) { return step(0ms, "zero"); });
  start({}, [&](Ctx) { return step(-1s, "negative"); });
  start({}, [&](Ctx) -> Task<> {
    for (int turn = 0; turn < 3; ++turn) co_await yield();
    log("yielded");
  });
  expect_after(0ms, "yielded, zero, negative");
}

TEST_F(Waits, TIM_3_TIM_4_a_timeout_counts_from_the_start_and_covers_the_children) {
  const auto job = watch(make({.key = "a", .timeout = 10ms}, [&](Ctx ctx) {
    ctx.start(watch(make({.key = "child"}, sleeps(1s))));
  }));
  loop.advance(1s);
  job.start(loop);
  expect_after(9ms, "");
  expect_after(1ms, "child Cancelled(parent), a Cancelled(timeout)");
  EXPECT_TRUE(job.outcome()->cancelled().reason_as<TimeoutCancelReason>()->timeout == 10ms);
}

TEST_F(Waits, TIM_4_a_timeout_spares_cleanup_leaves_no_timer_and_observes_nothing) {
  watch(start({.key = "a", .timeout = 10ms}, lends(1ms)));
  kept->on_dispose(slowly(20ms, "cleanup"));
  start({.timeout = 1h}, fails(1ms));
  expect_run("uncaught boom, cleanup, a Done()");
  EXPECT_TRUE(loop.elapsed() == 21ms);
}

TEST_F(Waits, TIM_5_an_expiry_still_held_after_the_body_gives_way_to_the_next_request) {
  for (const bool is_asked_too : {false, true}) {
    const auto job = watch(start({.key = "a", .timeout = 5ms}, lends(10ms)));
    kept->on_dispose(slowly(20ms, "cleanup"));
    start({}, [&](Ctx) { return kept->uncancellable(sleep(20ms)); });
    loop.advance(6ms);
    if (is_asked_too) job.cancel();
    loop.run();
  }
  expect_log("cleanup, a Done(), cleanup, a Cancelled(manual)");
}

TEST_F(Waits, TIM_6_a_timeout_must_be_positive_and_its_job_cancellable) {
  log_thrown([] { make({.timeout = 0ms}, sleeps(0ms)); });
  log_thrown([] { make({.timeout = -1ms}, sleeps(0ms)); });
  log_thrown([] { make({.cancellable = false, .timeout = 1ms}, sleeps(0ms)); });
  expect_log("ArgumentError, ArgumentError, ArgumentError");
}

TEST_F(Waits, CAN_6_the_error_of_an_action_that_was_not_abandoned_comes_out_of_its_wait) {
  start({}, [&](Ctx ctx) -> Task<> {
    co_await attempt(ctx.abandonable(fail(1ms, "slow")));
    co_await attempt(ctx.abandonable(throws("quick")));
    co_await attempt(ctx.join(gate));
  });
  gate.fail(Boom("foreign"));
  expect_run("caught slow, caught quick, caught foreign");
}

TEST_F(Waits, D_1_a_plain_wait_after_a_join_or_a_section_can_be_stopped_again) {
  gate.open();
  const auto job = start({}, [&](Ctx ctx) -> Task<> {
    co_await ctx.join(gate);
    co_await ctx.uncancellable(gate);
    co_await step(1s, "woke");
  });
  job.cancel();
  expect_run("");
}

TEST_F(Waits, D_1_an_awaitable_that_destroys_its_waiter_is_an_error_and_no_hang) {
  struct Destroyer : std::suspend_always {
    static void await_suspend(std::coroutine_handle<> waiter) { waiter.destroy(); }
  };
  log_thrown([&] { loop.run(Destroyer()); });
  expect_log("StateError");
}

}  // namespace waits_test
