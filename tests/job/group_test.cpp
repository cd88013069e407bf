#include "job/fixture.hpp"

namespace group_test {

using namespace job_fixture;

class Groups : public JobTest {
 public:
  /// A branch that runs `body` with a cleanup and a rollback, and logs them and its end.
  DeferredJob<> branch(JobOptions options, const Body& body, Duration cleanup = 0ms) {
    const std::string name = to_string(options.key);
    return watch(make(std::move(options), [=, this](Ctx ctx) {
      ctx.on_discard([=, this] { log("undo " + name); });
      ctx.on_dispose([=, this]() -> Task<> {
        if (cleanup != 0ms) co_await sleep(cleanup);
        log("clean " + name);
      });
      return body(ctx);
    }));
  }
  /// Starts a job that logs what awaiting the group throws, or `got it`.
  Job<> start_group(const std::vector<ChildJob<>>& branches) {
    return start({}, [this, branches](Ctx ctx) { return attempt(all_of(ctx, branches)); });
  }
  static Task<> all_of(Ctx ctx, std::vector<ChildJob<>> branches) {
    co_await ctx.run_all(branches);
  }
};

TEST_F(Groups, GRP_1_branches_start_in_order_and_give_their_values_in_order) {
  const auto number = [&](int value) {
    return make({}, [this, value](Ctx) -> Task<int> {
      log("start " + std::to_string(value));
      co_await sleep(10ms - value * 1ms);
      co_return value;
    });
  };
  start({}, [&](Ctx ctx) -> Task<> {
    std::vector<ChildJob<int>> list{number(1), number(2)};
    auto all = ctx.run_all(list);
    list.clear();
    for (const int value : co_await all) log(std::to_string(value));
    const auto owner = make({}, [&](Ctx) { return Tracked(log, "value"); });
    const auto values = co_await ctx.run_all(number(3), ctx.child(sleeps(1ms)), owner);
    log(std::to_string(std::get<0>(values)) + " " + std::get<2>(values).name());
  });
  expect_log("start 1, start 2");
  expect_run("1, 2, start 3, 3 value, ~value");
}

TEST_F(Groups, GRP_2_the_whole_list_is_checked_before_anything_starts) {
  const auto fresh = watch(make({.key = "fresh"}, log.note("started")));
  start_group({fresh, fresh});
  start_group({fresh, start({}, sleeps(1ms))});
  start_group({});
  expect_run("caught ArgumentError, caught StateError, got it");
  start({}, lends(1s)).cancel();
  log_thrown([&] { kept->run_all(fresh, watch(make({.key = "next"}, sleeps(1s)))).ignore(); });
  expect_run("fresh Cancelled(parent), next Cancelled(parent), Cancelled(manual)");
}

TEST_F(Groups, GRP_3_a_refusal_midway_stops_the_started_and_leaves_the_rest_unstarted) {
  const auto taken = make({}, sleeps(1ms));
  const auto rest = make({}, sleeps(1ms));
  const Body thief = [&](Ctx) { return taken.start(loop), step(1s, "woke"); };
  start_group({branch({.key = "a"}, thief, 5ms), taken, rest});
  expect_run("clean a, undo a, a Cancelled(sibling), caught StateError");
  EXPECT_FALSE(rest.is_finished() || rest.is_child());
  expect_outcome(taken, "Done()");
}

TEST_F(Groups, GRP_4_GRP_5_TIM_4_branches_clean_up_together_and_finish_after_the_commit) {
  start_group({branch({.key = "a", .timeout = 5ms}, sleeps(1ms), 1ms),
               branch({.key = "b"}, sleeps(10ms), 10ms)});
  expect_after(10ms, "");
  expect_after(9ms, "clean a");
  expect_run("clean b, got it, a Done(), b Done()");
}

TEST_F(Groups, GRP_4_GRP_5_a_branch_cancelled_at_a_barrier_fails_the_group) {
  const auto waiting = branch({.key = "a"}, sleeps(1ms));
  start_group({waiting, branch({.key = "b"}, sleeps(1ms), 10ms)});
  expect_after(5ms, "clean a");
  waiting.cancel();
  expect_run(
      "clean b, undo a, a Cancelled(manual), undo b, b Cancelled(sibling), "
      "caught Cancelled(manual)");
}

TEST_F(Groups, GRP_5_D_1_a_parent_cancelled_before_the_commit_has_every_branch_rolled_back) {
  const auto parent = start_group({branch({.key = "a"}, sleeps(1ms), 10ms)});
  loop.advance(5ms);
  parent.cancel();
  expect_run("clean a, undo a, a Cancelled(parent)");
}

TEST_F(Groups, GRP_6_a_committed_branch_ignores_cancellation_and_runs_late_cleanup) {
  const auto first = watch(make({.key = "a"}, lends(1ms)));
  start({}, [&](Ctx ctx) -> Task<> {
    const std::vector<ChildJob<>> list{first, branch({.key = "b"}, sleeps(1ms), 10ms)};
    co_await ctx.run_all(list);
    first.cancel();
    ctx.job().cancel();
  });
  loop.advance(5ms);
  kept->on_dispose(log.note("late cleanup"));
  expect_run("clean b, late cleanup, a Done(), b Done()");
}

TEST_F(Groups, GRP_7_GRP_8_a_failing_body_stops_the_siblings_at_once_but_not_its_own_children) {
  const Body culprit = [&](Ctx ctx) {
    ctx.start(watch(make({.key = "child"}, sleeps(20ms))));
    return fail(10ms);
  };
  const auto returned = branch({.key = "a"}, sleeps(1ms));
  const auto running = branch({.key = "c"}, sleeps(1s));
  returned.when_cancelled(log.note("ask a"));
  running.when_cancelled(log.note("ask c"));
  start_group({returned, branch({.key = "b"}, culprit), running});
  expect_after(10ms,
               "ask a, ask c, clean c, undo c, c Cancelled(sibling), clean a, undo a, "
               "a Cancelled(sibling)");
  expect_run("child Done(), clean b, undo b, b Failed(boom), caught boom");
  const auto* reason = running.outcome()->cancelled().reason_as<SiblingCancelReason>();
  expect_text(Failed(reason->cause).message(), "boom");
}

TEST_F(Groups, GRP_8_a_branch_that_refuses_plays_out_and_is_not_rolled_back) {
  start_group({branch(stubborn("a"), sleeps(10ms)), make({}, fails(1ms))});
  expect_run("clean a, a Done(), caught boom");
}

TEST_F(Groups, GRP_9_GRP_10_the_earliest_failure_is_thrown_and_the_others_are_answered_for) {
  const auto cancelled = make({}, sleeps(1s));
  const auto ignored = make(stubborn("d"), fails(4ms, "ignored"));
  ignored.ignore_failure();
  start_group({make({.key = "a", .cancellable = false, .observer = recorder}, fails(3ms, "second")),
               make(stubborn("b"), fails(2ms, "first")), cancelled, ignored});
  cancelled.cancel();
  expect_after(3ms, "start a, error a second later, finish a Failed(second)");
  expect_run("answer a second, caught first");
}

TEST_F(Groups, GRP_11_separate_runs_have_no_barrier_and_stop_no_sibling) {
  start({}, [&](Ctx ctx) -> Task<> {
    auto slow = ctx.run(branch({.key = "a"}, sleeps(10ms)));
    const Body run_quick = runs(branch({.key = "b"}, fails(1ms)));
    co_await attempt(run_quick(ctx));
    co_await slow;
  });
  expect_run("clean b, undo b, b Failed(boom), caught boom, clean a, a Done()");
}

TEST_F(Groups, D_4_a_branch_that_awaits_a_sibling_gets_deadlock) {
  const auto sibling = make({}, sleeps(2ms));
  const Body later = [&](Ctx) -> Task<> {
    co_await sleep(5ms);
    co_await attempt(value_of(sibling));
  };
  start_group({make({}, awaits(sibling)), sibling, make({}, awaits(sibling)), make({}, later)});
  start({}, runs(make({}, awaits(sibling))));
  expect_run("caught Deadlock, caught Deadlock, caught Deadlock, got it, got it");
}

TEST_F(Groups, GRP_7_a_branch_that_fails_as_it_starts_stops_the_others) {
  start_group({make({}, [](Ctx) { throw Boom(); }), branch({.key = "a"}, sleeps(1s))});
  expect_run("clean a, undo a, a Cancelled(sibling), caught boom");
}

TEST_F(Groups, GRP_9_a_group_awaited_late_throws_the_culprit_s_cancellation) {
  const auto quitter = make({}, [&](Ctx ctx) {
    ctx.on_dispose(slowly(5ms, "cleanup"));
    throw Cancelled("why");
  });
  start({}, [&](Ctx ctx) -> Task<> {
    const auto all = ctx.run_all(ctx.child(sleeps(1s)), quitter);
    co_await sleep(10ms);
    co_await all;
  }).when_cancelled([&](const Cancelled& cancelled) { log(to_string(cancelled)); });
  expect_run("cleanup, Cancelled(body: Job(): Cancelled(body: why))");
}

TEST_F(Groups, GRP_9_ERR_5_a_branch_s_failure_under_a_cancelled_parent_is_answered_once) {
  start_group({make(stubborn("a"), fails(1ms))}).cancel();
  expect_run("uncaught boom");
}

TEST_F(Groups, GRP_5_D_9_an_owned_value_is_handed_over_at_the_commit_or_else_released) {
  const auto owner = [&](Ctx ctx) { return ctx.join(acquire(1ms, "x"), discard(release())); };
  start({}, [&](Ctx ctx) -> Task<> {
    log("got " + std::get<0>(co_await ctx.run_all(ctx.child(owner))).name());
    co_await ctx.run_all(ctx.child(owner), ctx.child(fails(5ms)));
  });
  expect_run("got x, ~x, release x, ~x, uncaught boom");
}

TEST_F(Groups, D_4_a_branch_that_awaits_a_sibling_through_another_job_gets_deadlock) {
  const auto sibling = make({}, sleeps(5ms));
  start_group({sibling, make({}, awaits(start({}, awaits(sibling))))});
  expect_run("caught Deadlock, got it, got it");
}

}  // namespace group_test
