#include <optional>
#include <vector>

#include "nursery/fixture.hpp"
#include "solo/diagnostics.hpp"
#include "support/closures.hpp"

namespace nursery_test {

using namespace nursery_fixture;

class Nurseries : public NurseryTest {
 public:
  /// A root that awaits a nursery, and logs `got it` or what that throws.
  Job<> with(Callback<Task<>(Ctx, Nursery)> block, NurseryOptions options = {}) {
    return root([this, block = std::move(block), options](Ctx ctx) -> Task<> {
      co_await attempt(ctx.nursery(options, [&](Nursery n) { return block(ctx, n); }));
    });
  }

  AnyJob kept_child;

  /// Its child is slow to stop, and uses a local of this task until then.
  static Task<> lend(Ctx ctx, Log& to) {
    const Tracked local(to, "local");
    co_await ctx.nursery([&](Nursery n) -> Task<> {
      n.start([&](Ctx child) -> Task<> {
        child.on_dispose([&] { to("cleanup sees " + local.name()); });
        co_await child.join(sleep(20ms));
        co_await sleep(1h);
      });
      co_return;
    });
  }
};

TEST_F(Nurseries, NUR_1_it_ends_after_the_block_and_every_child) {
  root([&](Ctx ctx) -> Task<> {
    int sum = 0;
    co_await ctx.nursery([&](Nursery n) -> Task<> {
      n.start([&](Ctx) -> Task<> { sum += co_await value(30ms, 1); });
      n.start([&]() -> Task<> { sum += co_await value(10ms, 2); });
      n.start([&] { sum += 4; });
      n.start(step(20ms, "task"));
      log("block " + std::to_string(sum));
      co_return;
    });
    log("sum " + std::to_string(sum));
  });
  expect_run("block 4, task, sum 7, root Done()");
}

TEST_F(Nurseries, NUR_1_it_begins_when_it_is_awaited_and_the_block_need_be_no_coroutine) {
  root([&](Ctx ctx) -> Task<> {
    static_cast<void>(ctx.nursery({.limit = 1}, [&](Nursery) { log("never"); }));
    co_await ctx.nursery({.limit = 4}, [&](Nursery n) { n.start(step(1ms, "child")); });
  });
  expect_run("child, root Done()");
}

TEST_F(Nurseries, NUR_2_children_start_siblings_through_the_parameter_after_the_block) {
  for (const std::size_t limit : {1U, 100U}) {
    with(
        [&](Ctx, Nursery n) -> Task<> {
          n.start([&]() -> Task<> {
            co_await sleep(10ms);
            n.start([&]() -> Task<> {
              co_await sleep(10ms);
              n.start(step(10ms, "third"));
            });
          });
          co_return;
        },
        {.limit = limit});
    expect_run("third, got it, root Done()");
  }
}

TEST_F(Nurseries, NUR_2_a_handle_that_outlives_it_starts_nothing) {
  std::optional<Nursery> handle;
  with([&](Ctx, Nursery n) {
    handle = n;
    return step(1ms, "block");
  });
  handle->start(step(5ms, "from outside"));
  expect_run("block, from outside, got it, root Done()");
  log_thrown([&] { handle->start([] {}); });
  handle->cancel();
  expect_log("StateError");
}

TEST_F(Nurseries, NUR_3_a_failing_child_stops_the_rest_and_is_thrown_after_their_cleanup) {
  with([&](Ctx, Nursery n) -> Task<> {
    n.start([&](Ctx child) {
      child.on_dispose(slowly(5ms, "cleanup"));
      return work(1h, "sibling");
    });
    kept_child = n.start(fails(10ms)).job();
    co_await work(1h, "block");
  });
  expect_run("~sibling, cleanup, ~block, caught boom, root Done()");
  expect_outcome(kept_child, "Failed(boom)");
}

TEST_F(Nurseries, NUR_3_a_failing_block_stops_the_children) {
  with([&](Ctx, Nursery n) {
    n.start(work(1h, "connection"));
    return fail(10ms);
  });
  expect_run("~connection, caught boom, root Done()");
}

TEST_F(Nurseries, NUR_3_a_failure_counts_when_the_body_ends_whatever_it_has_left_running) {
  with([&](Ctx, Nursery n) -> Task<> {
    n.start([&](Ctx child) {
      child.start(child.child([&](Ctx) { return work(1000h, "grandchild"); }));
      throw Boom();
    });
    log(n.start(log.note("never")).job().outcome_text());
    co_return;
  });
  expect_after(1ms, "Cancelled(parent), ~grandchild, caught boom, root Done()");
}

TEST_F(Nurseries, NUR_3_only_a_failure_that_nobody_has_asked_for_counts) {
  with([&](Ctx ctx, Nursery n) -> Task<> {
    n.start({.timeout = 1ms}, sleeps(1h));
    n.start(fails(1ms, "ignored")).job().ignore_failure();
    co_await attempt(runs(ctx.child(fails(5ms, "awaited")))(ctx));
    ctx.start(ctx.child(fails(5ms, "started")));
  });
  expect_run("caught awaited, caught started, root Done()");
}

TEST_F(Nurseries, NUR_4_later_failures_are_answered_for_once) {
  with([&](Ctx ctx, Nursery n) -> Task<> {
    n.start([&](Ctx child) { return child.join(fail(20ms, "second")); });
    n.start(fails(10ms, "first"));
    co_await ctx.join(fail(30ms, "third"));
  });
  expect_run("uncaught second, uncaught third, caught first, root Done()");
}

TEST_F(Nurseries, NUR_4_a_failure_that_cannot_be_thrown_is_answered_for_unless_expected) {
  for (const bool is_expected : {false, true}) {
    const Job<> job = with([&](Ctx, Nursery n) -> Task<> {
      n.start([&](Ctx child) { return child.join(sleep(30ms)); });
      n.start({.is_expected_error = [&](const Failed&) { return is_expected; }}, fails(10ms));
      co_return;
    });
    expect_after(20ms, "");
    job.cancel();
    expect_run(is_expected ? "root Cancelled(manual)" : "root Cancelled(manual), uncaught boom");
  }
}

TEST_F(Nurseries, NUR_5_cancel_stops_the_block_and_the_children_and_the_caller_goes_on) {
  with([&](Ctx ctx, Nursery n) -> Task<> {
    ctx.on_discard(log.note("rollback"));
    n.start(work(1h, "child"));
    n.start([&]() -> Task<> {
      co_await sleep(10ms);
      n.cancel();
    });
    co_await work(1h, "block");
  });
  expect_run("~child, ~block, rollback, got it, root Done()");
}

TEST_F(Nurseries, NUR_5_a_cancelled_that_the_block_lets_out_is_thrown) {
  with([&](Ctx, Nursery n) -> Task<> {
    n.start(work(1h, "child"));
    throw Cancelled("enough");
    co_return;
  });
  expect_run("~child, caught Cancelled(body: enough), root Done()");
}

TEST_F(Nurseries, NUR_6_the_callers_locals_outlast_the_children_when_the_job_is_cancelled) {
  root([&](Ctx ctx) { return lend(ctx, log); }).cancel();
  expect_run("cleanup sees local, ~local, root Cancelled(manual)");
}

TEST_F(Nurseries, NUR_6_and_under_with_timeout_first_of_and_race) {
  root([&](Ctx ctx) -> Task<> {
    const bool is_in_time = co_await with_timeout(5ms, lend(ctx, log));
    log(is_in_time ? "in time" : "late");
    const auto first = co_await first_of(lend(ctx, log), sleep(5ms));
    log("first " + std::to_string(first.index()));
    const std::size_t winner = co_await ctx.race(lend(ctx, log), sleep(5ms));
    log("winner " + std::to_string(winner));
  });
  expect_run(
      "cleanup sees local, ~local, late, cleanup sees local, ~local, first 1, "
      "cleanup sees local, ~local, winner 1, root Done()");
}

TEST_F(Nurseries, NUR_6_and_when_the_loop_is_destroyed) {
  const std::vector<Body> bodies{
      [&](Ctx ctx) { return lend(ctx, log); },
      [&](Ctx ctx) -> Task<> { co_await with_timeout(1h, lend(ctx, log)); },
      [&](Ctx ctx) -> Task<> { co_await first_of(with_timeout(1h, lend(ctx, log)), sleep(1h)); },
      [&](Ctx ctx) { return ctx.abandonable(lend(ctx, log)); }};
  for (const Body& body : bodies) {
    {
      solo::testing::TestLoop doomed;
      spawn(doomed, body);
      doomed.advance(1ms);
    }
    expect_log("cleanup sees local, ~local");
  }
}

TEST_F(Nurseries, NUR_6_and_when_the_loop_is_destroyed_after_the_waiting_action_was_abandoned) {
  const auto once = [&](Ctx ctx) { return ctx.abandonable(lend(ctx, log)); };
  const auto twice = [&](Ctx ctx) { return ctx.abandonable(once(ctx)); };
  for (const Body& body : std::vector<Body>{once, twice}) {
    {
      solo::testing::TestLoop doomed;
      const auto job = spawn(doomed, body);
      doomed.advance(1ms);
      job.cancel();
      doomed.advance(1ms);
    }
    expect_log("cleanup sees local, ~local");
  }
}

TEST_F(Nurseries, NUR_6_an_abandoned_action_holds_it_up_unless_the_job_is_cancelled) {
  const auto block = [&](Ctx, Nursery n) -> Task<> {
    n.start([&](Ctx child) { return child.abandonable(step(50ms, "action")); });
    co_await fail(10ms);
  };
  with(block);
  expect_run("action, caught boom, root Done()");

  const Job<> job = with(block);
  expect_after(20ms, "");
  job.cancel();
  expect_run("root Cancelled(manual), uncaught boom, action");
}

TEST_F(Nurseries, NUR_6_a_failure_while_a_timeout_stops_it_is_not_lost) {
  root([&](Ctx ctx) -> Task<> {
    co_await with_timeout(20ms, ctx.nursery([&](Nursery n) {
      n.start([](Ctx child) { return child.join(sleep(30ms)); });
      n.start(fails(10ms));
    }));
  });
  expect_run("root Failed(boom), uncaught boom");
}

TEST_F(Nurseries, NUR_7_a_child_that_outlives_a_local_of_the_block_fails_it) {
  SKIP_UNLESS_CLOSURES_ARE_READ();
  for (const std::size_t limit : {1U, 100U}) {
    with(
        [&](Ctx, Nursery n) -> Task<> {
          int local = 0;
          n.start(sleeps(1ms));
          n.start([&]() -> Task<> { local += co_await value(5ms, 1); });
          // This puts the local in the frame. On the sanitizer's stack, the sanitizer reports it.
          co_await yield();
        },
        {.limit = limit});
    expect_run("caught StateError, root Done()");
  }
}

TEST_F(Nurseries, NUR_7_so_does_one_that_outlives_a_local_of_the_sibling_that_started_it) {
  SKIP_UNLESS_CLOSURES_ARE_READ();
  for (const std::size_t limit : {1U, 100U}) {
    with(
        [&](Ctx, Nursery n) -> Task<> {
          n.start([&]() -> Task<> {
            int local = 0;
            n.start([&]() -> Task<> { local += co_await value(5ms, 1); });
            co_await sleep(1ms);
          });
          co_return;
        },
        {.limit = limit});
    expect_run("caught StateError, root Done()");
  }
}

TEST_F(Nurseries, NUR_7_but_not_one_that_ends_first_or_has_copied_what_it_needs) {
  with([&](Ctx, Nursery n) -> Task<> {
    n.start([&]() -> Task<> {
      Duration span = 5ms;
      n.start([&]() -> Task<> { co_await step(span, "borrower"); });
      n.start([&] { return step(span * 4, "copier"); });
      co_await sleep(10ms);
    });
    co_return;
  });
  expect_run("borrower, copier, got it, root Done()");
}

TEST_F(Nurseries, NUR_8_what_the_outer_context_makes_inside_ends_with_the_nursery) {
  root([&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    ctx.on_dispose(log.note("outer"));
    co_await ctx.nursery([&](Nursery n) -> Task<> {
      ctx.make<Tracked>(log, "object");
      ctx.on_dispose([&] { log("block sees " + local.name()); });
      ctx.on_discard(log.note("never"));
      ctx.on_cancel(log.note("never"));
      co_await ctx.join(acquire(1ms, "file"), dispose(release()));
      co_await ctx.nursery([&](Nursery) { ctx.on_dispose(log.note("inner")); });
      n.start([&]() -> Task<> {
        co_await step(1ms, "child");
        ctx.on_dispose(log.note("from the child"));
      });
      log(to_string(ctx.job()));
    });
    log("after");
    ctx.job().cancel();
  });
  expect_run(
      "inner, Job(root), child, from the child, release file, block sees local, ~file, ~object, "
      "after, ~local, outer, root Cancelled(manual)");
}

TEST_F(Nurseries, NUR_8_a_section_in_the_block_holds_back_a_failure) {
  with([&](Ctx ctx, Nursery n) -> Task<> {
    n.start(fails(10ms));
    co_await ctx.uncancellable(step(20ms, "committed"));
    co_await step(1ms, "never");
  });
  expect_run("committed, caught boom, root Done()");
}

TEST_F(Nurseries, NUR_8_a_value_from_outside_can_be_disowned_inside) {
  root([&](Ctx ctx) -> Task<> {
    Tracked& file = co_await ctx.join(acquire(1ms, "file"), dispose(release()));
    co_await ctx.nursery([&](Nursery) { log("took " + ctx.disown(file)->name()); });
  });
  expect_run("took file, ~file, root Done()");
}

TEST_F(Nurseries, NUR_9_past_the_limit_children_start_in_the_order_of_the_calls) {
  with(
      [&](Ctx, Nursery n) -> Task<> {
        for (const char* name : {"a", "b", "c"}) n.start(step(10ms, name));
        const AnyJob withdrawn = n.start(step(10ms, "never")).job();
        withdrawn.cancel();
        const AnyJob last = co_await n.start(step(10ms, "d"));
        log(last.is_running() ? "d runs" : "d waits");
        for (const char* name : {"e", "f"}) n.start(step(10ms, name));
      },
      {.limit = 2});
  expect_after(10ms, "a, b, d runs");
  expect_after(10ms, "c, d");
  expect_after(10ms, "e, f, got it, root Done()");
}

TEST_F(Nurseries, NUR_9_a_failure_ends_the_line_unstarted) {
  with(
      [&](Ctx, Nursery n) -> Task<> {
        n.start(fails(10ms));
        kept_child = n.start([held = Tracked(log, "capture")] {}).job();
        co_await n.start(step(1ms, "never"));
        log("never");
      },
      {.limit = 1});
  expect_run("~capture, caught boom, root Done()");
  expect_outcome(kept_child, "Cancelled(parent)");
}

TEST_F(Nurseries, NUR_9_a_limit_of_zero_is_refused) {
  with({}, {.limit = 0}).ignore_failure();
  expect_run("root Failed(the limit of a nursery must be at least 1)");
}

TEST_F(Nurseries, NUR_10_a_wait_for_room_that_is_stopped_withdraws_its_child) {
  with(
      [&](Ctx, Nursery n) -> Task<> {
        n.start(step(10ms, "first"));
        const auto started = co_await with_timeout(5ms, n.start(step(1ms, "never")));
        log(started ? "started" : "no room");
        co_await n.start(step(1ms, "next"));
      },
      {.limit = 1});
  expect_run("no room, first, next, got it, root Done()");
}

TEST_F(Nurseries, NUR_10_a_child_that_holds_a_place_does_not_wait_for_another) {
  with(
      [&](Ctx, Nursery n) -> Task<> {
        co_await n.start([&]() -> Task<> {
          co_await n.start(step(1ms, "link"));
          log("page");
        });
      },
      {.limit = 1});
  expect_run("page, link, got it, root Done()");
}

TEST_F(Nurseries, NUR_11_children_of_a_controllers_job_have_its_state_and_its_rules) {
  const auto device = solo::make<Device>(loop);
  watch(
      device->enqueue({.key = "poll", .keep_while = [](const Ready& ready) { return ready.n < 2; }},
                      [&](ReadyCtx ctx) -> Task<> {
                        co_await ctx.nursery([&](Nursery n) -> Task<> {
                          n.start([&](ReadyCtx child) -> Task<> {
                            for (;;) {
                              co_await sleep(1ms);
                              child.update([](Ready& ready) { ++ready.n; });
                              log(std::to_string(ctx.state()->n));
                            }
                          });
                          log_thrown([&] { n.start([](StateContext<int>) {}); });
                          co_return;
                        });
                      }));
  expect_run("ArgumentError, 1, poll Cancelled(rules: keep_while)");

  with([&](Ctx, Nursery n) {
    n.start([](ReadyCtx) {});
    return step(1ms, "never");
  });
  expect_run("caught ArgumentError, root Done()");
}

TEST_F(Nurseries, NUR_11_dropping_the_controller_stops_it_within_the_call) {
  auto device = solo::make<Device>(loop);
  device->enqueue([&](ReadyCtx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.nursery({.limit = 1}, [&](Nursery n) -> Task<> {
      n.start(work(1h, "child"));
      co_await n.start(work(1h, "never"));
    });
  });
  expect_after(1ms, "");
  device.reset();
  expect_log("~child, ~local");
}

TEST_F(Nurseries, NUR_12_a_dump_shows_the_nursery_and_the_wait_for_room) {
  with(
      [&](Ctx, Nursery n) -> Task<> {
        n.start({.key = "first"}, sleeps(10ms));
        co_await n.start(sleeps(10ms));
      },
      {.limit = 1});
  const std::string dump = to_string(live_jobs(loop));
  for (const char* line : {"  Job(root) in its body, waiting for Job(nursery) at ",
                           "    Job(nursery) in its body, waiting for room in a nursery at ",
                           "      Job(first) in its body, waiting for a timer at "}) {
    EXPECT_NE(dump.find(line), std::string::npos) << dump;
  }
  expect_run("got it, root Done()");
}

TEST_F(Nurseries, NUR_12_a_child_that_awaits_its_own_root_is_a_deadlock) {
  Job<> job;
  job = with([&](Ctx, Nursery n) -> Task<> {
    co_await yield();
    n.start([&]() -> Task<> { co_await job.done(); });
  });
  expect_run("caught Deadlock, root Done()");
}

TEST(ExploredNursery, NUR_4_in_every_order_each_error_is_heard_once_and_the_limit_holds) {
  using namespace solo::testing;
  const auto scenario = [](TestLoop& loop) {
    int thrown = 0;
    int heard = 0;
    int running = 0;
    loop.on_uncaught([&](const Failed& failure) {
      // Dropping a controller that is draining is reported too.
      if (!failure.is<StateError>()) ++heard;
    });
    invariant(loop, "the limit holds", [&] { return running <= 2; });
    const auto request = [&]() -> Task<> {
      try {
        co_await operation("request", 10ms);
      } catch (...) {
        ++thrown;
        throw;
      }
    };
    auto device = solo::make<Device>(loop);
    may_drop(device);
    device->enqueue([&](ReadyCtx ctx) -> Task<> {
      const auto local = std::make_unique<int>(0);
      co_await with_timeout(25ms, ctx.nursery({.limit = 2}, [&](Nursery n) -> Task<> {
        for (int count = 0; count < 4; ++count) {
          co_await n.start([&](ReadyCtx child) -> Task<> {
            ++running;
            child.on_dispose([&] { running -= 1 + *local; });
            co_await child.join(request());
          });
        }
        co_await request();
      }));
    });
    loop.run();
    require(running == 0, "every child has ended");
    require(heard == thrown, "each error is heard once");
  };
  const Report report =
      explore(scenario,
              {.close = true, .drop = true, .failures = true, .latencies = true, .max_runs = 3000});
  EXPECT_TRUE(report.ok()) << report;
  EXPECT_GT(report.runs, 500U);
}

}  // namespace nursery_test
