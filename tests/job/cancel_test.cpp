#include "job/fixture.hpp"

namespace cancel_test {

using namespace job_fixture;
using Cancel = JobTest;

TEST_F(Cancel, CAN_1_cancel_acts_at_once_and_completes_at_the_finish_without_failing) {
  const auto job = start(stubborn("a"), fails(10ms));
  job.ignore_failure();
  start({}, [&](Ctx) -> Task<> {
    co_await job.cancel();
    log(job.outcome_text());
  });
  expect_after(9ms, "");
  expect_after(1ms, "Failed(boom)");
  EXPECT_TRUE(job.cancel().is_finished());
}

TEST_F(Cancel, CAN_2_the_first_reason_stays) {
  const auto job = start({}, sleeps(10ms));
  job.cancel();
  EXPECT_TRUE(job.is_cancelled() && !job.is_finished());
  job.cancel(TimeoutCancelReason(1s));
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
  EXPECT_TRUE(job.outcome()->cancelled().started());
}

TEST_F(Cancel, CAN_2_an_unstarted_job_ends_in_the_call_even_if_it_is_not_cancellable) {
  const auto job = spawn(loop, stubborn("a"), log.note("body"));
  job.cancel();
  expect_outcome(job, "Cancelled(manual)");
  EXPECT_FALSE(job.outcome()->cancelled().started());
  expect_run("");
}

TEST_F(Cancel, CAN_2_CAN_9_a_refused_request_is_forgotten) {
  const auto job = watch(start(stubborn("a"), lends(10ms)));
  job.cancel();
  EXPECT_FALSE(job.is_cancelled() || kept->held_cancellation());
  expect_run("a Done()");
}

TEST_F(Cancel, CAN_3_CAN_10_children_newest_and_deepest_first_then_callbacks_then_listeners) {
  const auto node = [&](const char* name, std::vector<ChildJob<>> children) {
    return make({}, [=, this](Ctx ctx) -> Task<> {
      ctx.on_cancel([=, this] { log(kept->job().is_cancelled() ? name : "too early"); });
      for (const auto& child : children) ctx.start(child);
      co_await sleep(1s);
    });
  };
  const auto root = start({}, lends(1s));
  root.when_cancelled(log.note("listener"));
  kept->on_cancel(log.note("callback"));
  kept->on_cancel(log.note("removed"))();
  kept->on_dispose(log.note("cleanup"));
  kept->start(node("old", {node("old's child", {})}));
  kept->start(node("new", {node("first", {}), node("second", {})}));
  root.cancel();
  expect_log("second, first, new, old's child, old, callback, listener");
  expect_after(0ms, "cleanup");
}

TEST_F(Cancel, CAN_4_D_3_checkpoints_throw_every_time_and_skip_their_action) {
  static_assert(!std::derived_from<Cancelled, std::exception>);
  start({}, [&](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    log_thrown([&] { ctx.check(); });
    log_thrown([&] { ctx.check(); });
    co_await ctx.join(log.note("action"));
  });
  expect_run("Cancelled(manual), Cancelled(manual)");
}

TEST_F(Cancel, CAN_7_CAN_8_CAN_9_sections_nest_hold_the_first_request_and_deliver_their_value) {
  const auto job = watch(start({.key = "a"}, [&](Ctx ctx) -> Task<> {
    ctx.on_cancel(log.note("on_cancel"));
    const auto outer = [&]() -> Task<Tracked> {
      co_await ctx.uncancellable(step(10ms, "inner"));
      log("held " + to_string(*ctx.held_cancellation()));
      const auto child = watch(make({.key = "child"}, sleeps(10ms)));
      co_await ctx.run(child);
      ctx.check();
      co_return Tracked(log, "value");
    };
    const Tracked value = co_await ctx.uncancellable(outer);
    log(ctx.held_cancellation() ? "still held" : "got " + value.name());
    co_await step(0ms, "past a checkpoint");
  }));
  job.cancel();
  job.cancel(TimeoutCancelReason(1s));
  EXPECT_FALSE(job.is_cancelled());
  expect_run(
      "inner, held Cancelled(manual), child Done(), on_cancel, got value, ~value, "
      "a Cancelled(manual)");
}

TEST_F(Cancel, CAN_8_a_section_that_throws_yields_its_error_and_accepts_the_request) {
  watch(start({.key = "a"}, [&](Ctx ctx) {
    return attempt(ctx.uncancellable(fail(1ms)));
  })).cancel();
  expect_run("caught boom, a Cancelled(manual)");
}

TEST_F(Cancel, CAN_8_CAN_11_a_held_request_is_lost_to_the_finish_or_to_the_body_s_own) {
  for (const bool gives_up : {false, true}) {
    const auto job = watch(start({.key = "a"}, [&](Ctx ctx) -> Task<> {
      kept.emplace(ctx);
      co_await sleep(1ms);
      if (gives_up) throw Cancelled("why");
    }));
    start({}, [&](Ctx) { return kept->uncancellable(sleep(5ms)); });
    job.cancel();
    loop.run();
  }
  expect_log("a Done(), a Cancelled(body: why)");
}

TEST_F(Cancel, CAN_11_a_cancelled_that_escapes_is_accepted_then_and_cannot_be_refused) {
  watch(start(stubborn("a"), [&](Ctx ctx) {
    ctx.on_cancel(log.note("on_cancel"));
    ctx.start(watch(make({.key = "child"}, sleeps(1s))));
    throw Cancelled();
  }));
  expect_log("on_cancel");
  expect_run("child Cancelled(parent), a Cancelled(body)");
}

TEST_F(Cancel, CAN_12_CAN_16_D_3_a_child_s_cancellation_is_wrapped_and_another_job_s_is_lent) {
  const auto child = make({.key = "a"}, sleeps(1s));
  const auto parent = start({.key = "b"}, runs(child));
  const auto other = start({}, [&](Ctx) { return value_of(child); });
  child.cancel();
  loop.run();
  expect_outcome(parent, "Cancelled(body: Job(a): Cancelled(manual))");
  const auto& cause = parent.outcome()->cancelled().reason_as<BodyCancelReason>()->cause;
  EXPECT_TRUE(cause && cause->is<ManualCancelReason>());
  expect_outcome(other, "Cancelled(manual)");
}

TEST_F(Cancel, CAN_10_CAN_13_nothing_hears_a_cancellation_of_a_job_that_is_done_or_failed) {
  for (const auto& job : {start({}, lends(1ms)), start({}, fails(1ms))}) {
    job.when_cancelled(log.note("listener"));
    kept->on_cancel(log.note("callback"));
  }
  expect_run("uncaught boom");
  kept->job().cancel();
  kept->job().when_cancelled(log.note("late listener"));
}

TEST_F(Cancel, CAN_13_CAN_14_callbacks_run_in_order_from_a_snapshot) {
  const auto job = start({}, lends(1s));
  Remover remove_third;
  kept->on_cancel([&] { job.when_cancelled(log.note("added early")); });
  job.when_cancelled([&](const Cancelled& cancelled) {
    log(to_string(cancelled));
    remove_third();
    job.when_cancelled(log.note("added in the pass"));
  });
  job.when_cancelled(throws("second"));
  remove_third = job.when_cancelled(log.note("third"));
  job.cancel();
  expect_log("Cancelled(manual), added in the pass, uncaught second, third, added early");
  expect_run("");
}

struct Quota final : CancelReason {
  std::string name() const override { return "quota"; }
};

TEST_F(Cancel, CAN_15_CAN_16_a_reason_reaches_the_outcome_as_the_same_object) {
  const auto child = make({}, sleeps(1s));
  const auto job = start({}, runs(child));
  const auto reason = std::make_shared<Quota>();
  const auto line = (job.cancel(reason), Where::current().line());
  loop.run();
  const Cancelled& cancelled = job.outcome()->cancelled();
  EXPECT_TRUE(cancelled.reason_as<Quota>() == reason.get() && !cancelled.description());
  EXPECT_EQ(cancelled.where().line(), line);
  expect_outcome(child, "Cancelled(parent)");
  expect_text(to_string(*child.outcome()->cancelled().reason_as<ParentCancelReason>()->cause),
              "Cancelled(quota)");
}

TEST_F(Cancel, the_stop_token_is_stopped_at_acceptance) {
  const auto job = start({}, lends(1s));
  const std::stop_callback on_stop(kept->stop_token(), log.note("stopped"));
  expect_log("");
  job.cancel();
  expect_log("stopped");
}

TEST_F(Cancel, CAN_13_a_listener_or_token_asked_for_after_acceptance_hears_of_it_at_once) {
  const auto job = start({}, lends(1s));
  job.cancel();
  job.when_cancelled(log.note("listener"));
  expect_log("listener");
  EXPECT_TRUE(kept->stop_token().stop_requested());
}

TEST_F(Cancel, CAN_16_the_cause_of_each_level_is_the_cancellation_of_the_one_above) {
  const auto uncle = make({}, sleeps(1s));
  const auto grandchild = make({}, sleeps(1s));
  const auto root = start({}, lends(1s));
  kept->start(uncle);
  kept->start(make({}, runs(grandchild)));
  root.cancel();
  loop.run();
  for (const auto& job : {uncle, grandchild}) {
    log(to_string(*job.outcome()->cancelled().reason_as<ParentCancelReason>()->cause));
  }
  expect_log("Cancelled(manual), Cancelled(parent)");
}

TEST_F(Cancel, CAN_12_CAN_15_a_lent_cancellation_keeps_its_text_and_says_that_the_body_ran) {
  const auto unstarted = make({}, sleeps(0ms));
  unstarted.cancel();
  const auto borrower = start({}, [&](Ctx) { return value_of(unstarted); });
  watch(start({.key = "a"}, runs(make({.key = "b"}, [](Ctx) { throw Cancelled("why"); }))));
  log_thrown([&] { return Cancelled(std::shared_ptr<Quota>()); });
  expect_run("ArgumentError, a Cancelled(body: Job(b): Cancelled(body: why))");
  EXPECT_TRUE(borrower.outcome()->cancelled().started());
}

}  // namespace cancel_test
