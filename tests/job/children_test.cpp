#include "job/fixture.hpp"

namespace children_test {

using namespace job_fixture;
using Children = JobTest;

TEST_F(Children, CHI_1_CHI_2_a_made_child_belongs_to_whoever_starts_it) {
  static_assert(!std::convertible_to<Job<>, ChildJob<>>);
  const auto maker = start({}, lends(1s));
  const ChildJob<> child = kept->child({.key = "child", .timeout = 5ms}, sleeps(1s));
  maker.cancel();
  loop.run();
  EXPECT_TRUE(maker.is_finished() && !child.is_cancelled());
  watch(start({.key = "parent"}, runs(child)));
  expect_run("parent Cancelled(body: Job(child): Cancelled(timeout))");
}

TEST_F(Children, CHI_3_run_and_start_start_the_child_in_the_call_one_level_down) {
  const auto grandchild = make({}, log.note("grandchild"));
  const auto child = make({}, runs(grandchild));
  const auto root = start({}, lends(1ms));
  kept->start(child);
  expect_log("grandchild");
  EXPECT_TRUE(root.level() == 0 && child.level() == 1 && grandchild.level() == 2);
  EXPECT_TRUE(!root.is_child() && child.is_child());
  expect_run("");
}

TEST_F(Children, CHI_4_a_refusal_leaves_the_child_untouched) {
  const auto running = watch(start({.key = "running"}, sleeps(10ms)));
  const auto fresh = make({}, sleeps(1ms));
  const auto parent = start({}, lends(1ms));
  log_thrown([&] { kept->start(running); });
  kept->unattended([&] { log_thrown([&] { kept->start(fresh); }); });
  parent.cancel();
  loop.advance(0ms);
  log_thrown([&] { kept->start(fresh); });
  EXPECT_FALSE(running.is_child() || fresh.is_child() || fresh.is_finished());
  expect_run("StateError, StateError, StateError, running Done()");
}

TEST_F(Children, CHI_5_OBS_2_a_cancelled_parent_turns_the_child_away_and_throws) {
  start(seen("parent"), lends(1s)).cancel();
  const auto child = make(stubborn("child"), log.note("body"));
  log_thrown([&] { kept->run(child).ignore(); });
  expect_log("start parent, finish child Cancelled(parent), Cancelled(manual)");
  EXPECT_TRUE(child.is_child() && !child.outcome()->cancelled().started());
  expect_run("finish parent Cancelled(manual)");
}

TEST_F(Children, CHI_6_CHI_9_run_yields_the_value_or_throws_and_the_parent_may_go_on) {
  const auto job = start({}, [&](Ctx ctx) -> Task<int> {
    const Body run_failing = runs(make({}, fails(1ms)));
    co_await attempt(run_failing(ctx));
    co_return co_await ctx.run(ctx.child([](Ctx) { return 7; }));
  });
  expect_run("caught boom");
  expect_outcome(job, "Done(7)");
}

TEST_F(Children, CHI_6_D_1_a_cancelled_parent_waits_for_the_child_and_releases_its_value) {
  const auto child = make(stubborn("child"), [&](Ctx) { return acquire(10ms, "value"); });
  watch(start({.key = "parent"}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run(child, discard(release()));
    log("continued");
  })).cancel();
  expect_after(9ms, "");
  expect_run("release value, ~value, parent Cancelled(manual)");
}

TEST_F(Children, CHI_6_ERR_5_a_child_s_failure_after_the_parent_s_cancellation_is_answered_once) {
  start({}, runs(make(stubborn("child"), fails(10ms)))).cancel();
  expect_run("uncaught boom");
}

TEST_F(Children, CHI_7_CHI_8_CHI_9_started_children_outlast_the_body_and_answer_for_themselves) {
  const auto cancelled = make({}, sleeps(1s));
  const auto parent = watch(start({.key = "parent"}, [&](Ctx ctx) {
    ctx.start(cancelled);
    ctx.start(make({}, fails(1ms, "child's")));
    ctx.start(watch(make({.key = "slow"}, sleeps(10ms))));
    throw Boom("parent's");
  }));
  parent.ignore_failure();
  cancelled.cancel();
  expect_run("uncaught child's, slow Done(), parent Failed(parent's)");
}

TEST_F(Children, a_run_that_is_dropped_loses_neither_a_failure_nor_a_value) {
  start({}, [&](Ctx ctx) {
    static_cast<void>(ctx.run(make({}, fails(1ms, "dropped"))));
    ctx.run(make({}, fails(1ms, "ignored"))).ignore();
    const auto child = make({}, [&](Ctx) { return acquire(2ms, "value"); });
    static_cast<void>(ctx.run(child, discard(release())));
    static_cast<void>(ctx.run_all(make({}, fails(3ms, "in a group"))));
  });
  expect_run("uncaught dropped, uncaught in a group, release value, ~value");
}

TEST_F(Children, CHI_4_ERR_15_a_refused_run_observes_nothing_and_unattended_work_blocks_no_child) {
  const auto running = start({}, fails(1ms));
  start({}, lends(5ms));
  log_thrown([&] { kept->run(running).ignore(); });
  kept->unattended(throws("unattended"));
  kept->start(make({}, log.note("child")));
  expect_run("StateError, uncaught unattended, child, uncaught boom");
}

}  // namespace children_test
