// When children finish, when failures are heard, and what dropping an owner does.

#include <cstdlib>
#include <memory>

#include "safety/fixture.hpp"
#include "solo/diagnostics.hpp"

namespace endings_test {

using namespace safety_fixture;

class Endings : public SafetyTest {
 public:
  static Body fails_beside_child(Duration child_lasts) {
    return [child_lasts](Ctx ctx) {
      ctx.start(ctx.child(sleeps(child_lasts)));
      return fail(1ms);
    };
  }
};

TEST_F(Endings, D_15_an_unobserved_failure_is_answered_for_once_while_children_run_on) {
  const auto job = start({}, fails_beside_child(24h));
  expect_after(1ms, "uncaught boom");
  EXPECT_FALSE(job.is_finished());
  expect_run("");
  expect_outcome(job, "Failed(boom)");

  start({}, fails_beside_child(24h)).shared().cancel();
  const auto covered = start({}, fails_beside_child(24h));
  expect_after(1ms, "uncaught boom, uncaught boom");
  covered.cancel();
  expect_run("");
}

TEST_F(Endings, D_15_an_observed_one_is_left_to_its_reader_until_that_goes) {
  const auto job = start({}, fails_beside_child(24h));
  const auto reader = start({}, awaits(job));
  start({}, fails_beside_child(1h)).then([](Ctx) {}).ignore_failure();
  expect_after(1s, "");
  reader.cancel();
  expect_after(0ms, "uncaught boom");
  expect_run("");
}

TEST_F(Endings, D_15_pending_the_dump_and_the_watchdog_show_a_job_that_has_failed_and_waits) {
  std::string stall;
  const Watchdog watchdog(loop, 5s, [&](const Stall& seen) { stall = to_string(seen); });
  const Body body = fails_beside_child(24h);
  const auto job = device->enqueue({.key = "a"}, body);
  job.ignore_failure();
  loop.advance(6s);
  expect_text(to_string(device->pending()),
              "SoloPending([a] waiting for 1 children, failed with boom)");
  EXPECT_THAT(stall, HasSubstr("Job(a) failed 5 s ago and has not ended"));
  EXPECT_THAT(stall, HasSubstr("Job(a) waiting for its children, 5 s old, failed with boom"));
}

TEST_F(Endings, ERR_4_a_failure_is_heard_after_any_number_of_waiters_have_gone) {
  const auto load = start({}, fails(1s));
  for (int count = 0; count < 70'000; ++count) {
    spawn(loop, {.timeout = 1ms}, [&](Ctx) { return value_of(load); });
  }
  expect_run("uncaught boom");
}

TEST_F(Endings, D_19_a_child_finishes_in_the_turn_in_which_its_body_ends_whoever_watches) {
  for (int watcher = 0; watcher < 4; ++watcher) {
    if (watcher == 1) loop.set_debug([](std::string_view) {});
    if (watcher == 2) loop.set_observer(std::make_shared<Observer>());
    if (watcher == 3) track_ages(loop);
    device->enqueue([&](OnlyOn ctx) -> Task<> {
      loop.post(log.note("other work"));
      const auto child = ctx.child([](OnlyOn) {});
      ctx.start(child);
      log(child.outcome_text());
      co_await ctx.run(ctx.child([&](OnlyOn own) { own.on_dispose(log.note("cleanup")); }));
      log("went on");
    });
    device->enqueue([&](AnyPower) { log("next root"); });
    expect_run("Done(), cleanup, went on, other work, next root");
  }
}

TEST_F(Endings, D_19_listeners_that_start_the_next_child_cost_no_stack) {
  start({}, lends(1s));
  int left = 200'000;
  Callback<void()> start_next = [&] {
    if (--left == 0) return;
    const auto child = kept->child([](Ctx) {});
    child.when_finished(start_next);
    kept->start(child);
  };
  start_next();
  expect_run("");
  EXPECT_EQ(left, 0);
}

TEST_F(Endings, RAC_2_a_race_that_is_decided_as_it_starts_runs_no_further_body) {
  const auto loser = watch(make({.key = "loser"}, log.note("took something")));
  const auto firm = watch(make(stubborn("firm"), log.note("firm ran")));
  start({}, [&](Ctx ctx) -> Task<> { co_await ctx.race(ctx.child([](Ctx) {}), loser, firm); });
  expect_run("loser Cancelled(sibling), firm ran, firm Done()");
  EXPECT_FALSE(loser.outcome()->cancelled().started());
}

TEST_F(Endings, RAC_2_a_race_over_two_channels_loses_no_message) {
  const Channel<int> left;
  const Channel<int> right;
  int seen = 0;
  const auto job = start({}, [&](Ctx ctx) -> Task<> {
    for (;; ++seen) {
      const auto a = ctx.child([&](Ctx) { return left.stream().next(); });
      const auto b = ctx.child([&](Ctx) { return right.stream().next(); });
      co_await ctx.race(a, b);
    }
  });
  for (int count = 0; count < 3000; ++count) left.send(1), right.send(2);
  loop.run();
  EXPECT_EQ(seen, 6000);
  job.cancel();
  loop.run();
}

TEST_F(Endings, D_18_dropping_the_owner_destroys_the_locals_of_all_that_can_stop_at_once) {
  const auto guarded = [this](const char* name) -> Task<> {
    const Tracked local(log, name);
    co_await sleep(1h);
  };
  const auto expect_gone = [&](const Body& body, const char* expected) {
    device = solo::make<Device>(loop);
    const auto job = device->enqueue(body);
    loop.advance(1ms);
    device.reset();
    expect_log(expected);
    EXPECT_TRUE(job.is_finished());
  };
  const auto child = [&](const Ctx& ctx, const char* name) {
    return ctx.child([=](Ctx) { return guarded(name); });
  };
  expect_gone([&](Ctx) { return guarded("plain"); }, "~plain");
  expect_gone([&](Ctx) -> Task<> { co_await with_timeout(1h, guarded("timed")); }, "~timed");
  expect_gone([&](Ctx) -> Task<> { co_await first_of(guarded("branch"), sleep(1h)); }, "~branch");
  expect_gone(
      [&](Ctx ctx) -> Task<> {
        const Tracked local(log, "parent");
        co_await ctx.run(child(ctx, "child"));
      },
      "~child, ~parent");
  expect_gone(
      [&](Ctx ctx) -> Task<> {
        const Tracked local(log, "parent");
        co_await ctx.run_all(ctx.child([](Ctx) {}), child(ctx, "branch"));
      },
      "~branch, ~parent");
}

TEST_F(Endings, D_18_a_body_that_has_to_wait_or_is_running_keeps_its_locals_until_it_can_stop) {
  device->enqueue([&](AnyPower ctx) -> Task<> {
    const Tracked local(log, "joined");
    co_await ctx.join(step(5ms, "step"));
  });
  device->pool.enqueue([&](AnyPower) -> Task<> {
    const Tracked local(log, "dropper");
    co_await sleep(1ms);
    device.reset();
    log("dropped");
    co_await sleep(1h);
  });
  expect_run("dropped, ~dropper, step, ~joined");
}

TEST_F(Endings, D_18_a_drain_that_is_cut_short_is_reported) {
  const auto drain_two = [](Device& draining) {
    for (int count = 0; count < 2; ++count) draining.enqueue(sleeps(1s));
    draining.close(CloseMode::drain);
  };
  drain_two(*device);
  loop.advance(1ms);
  device.reset();
  expect_run("uncaught StateError");
  EXPECT_THAT(last_uncaught, HasSubstr("cancels 2 of the jobs"));

  device = solo::make<Device>(loop);
  drain_two(*device);
  device->close();
  device = solo::make<Device>(loop);
  drain_two(*device);
  loop.run();
  device.reset();
  expect_run("");

  auto own = std::make_unique<EventLoop>();
  own->on_uncaught([&](const Failed&) { log("lost with the loop"); });
  device = solo::make<Device>(*own);
  drain_two(*device);
  own = nullptr;
  expect_log("lost with the loop");
}

TEST_F(Endings, STA_9_a_rule_is_asked_again_after_listeners_have_run) {
  bool is_signed_in = true;
  const auto subscription = device->subscribe([&] { is_signed_in = false; });
  const auto job = device->enqueue(
      {.keep_while = [&](const Power&) { return is_signed_in; },
       .if_cancelled = [](const Power&, const Cancelled&) { return std::optional<Power>(); }},
      sleeps(1s));
  loop.advance(1ms);
  device->external_set_state(On{});
  loop.run();
  expect_outcome(job, "Cancelled(rules: keep_while)");
}

TEST_F(Endings,
       STA_3_a_writer_outside_its_working_type_is_cancelled_by_the_next_write_of_any_kind) {
  const auto job = device->enqueue([](OnlyOn ctx) -> Task<> {
    ctx.emit(Off{});
    co_await sleep(1s);
  });
  loop.advance(1ms);
  EXPECT_FALSE(job.is_cancelled());
  device->external_set_state(Off{});
  EXPECT_TRUE(job.is_cancelled());
}

TEST_F(Endings, STA_22_a_job_started_under_one_that_has_lost_its_handlers_has_none) {
  const auto late = device->job(
      {.if_failed = [&](const Power&,
                        const Failed&) { return log("handler"), std::optional<Power>(); }},
      fails(1ms));
  late.ignore_failure();
  const auto firm = device->job({.cancellable = false}, [&](AnyPower ctx) -> Task<> {
    co_await sleep(5ms);
    ctx.start(late);
  });
  device->enqueue([&](OnlyOn ctx) -> Task<> { co_await ctx.run(firm); });
  loop.advance(1ms);
  device->external_set_state(Off{});
  expect_run("");
  expect_outcome(late, "Failed(boom)");
}

#if GTEST_HAS_DEATH_TEST
TEST(EndingsDeathTest, a_job_may_exit_the_process_but_not_destroy_its_loop) {
  // This style starts the program again, which QEMU cannot do.
  if (std::getenv("SOLO_TESTS_IN_QEMU") == nullptr) GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_in_static_loop = [](void (*act)(std::unique_ptr<EventLoop>&)) {
    static auto own = std::make_unique<EventLoop>();
    spawn(*own, [act](Ctx) { act(own); });
    own->poll();
  };
  EXPECT_EXIT(run_in_static_loop([](auto&) { std::exit(3); }), ::testing::ExitedWithCode(3), "");
  EXPECT_DEATH(run_in_static_loop([](auto& own) { own = nullptr; }), "destroyed by its own work");
}
#endif

}  // namespace endings_test
