#include "job/fixture.hpp"

namespace chain_test {

using namespace job_fixture;
using Chains = JobTest;

TEST_F(Chains, THN_1_a_continuation_gets_the_value_on_a_later_turn_even_of_a_finished_source) {
  const auto source = start({}, [&](Ctx) { return Tracked(log, "value"); });
  loop.run();
  const auto next = source.then([](Ctx, Tracked value) { return value.name(); });
  EXPECT_FALSE(next.is_running() || next.is_child());
  expect_run("~value");
  expect_outcome(next, "Done(value)");
}

TEST_F(Chains, THN_2_THN_7_a_continuation_inherits_nothing_and_nobody_waits_for_it) {
  const auto source = make({.key = "source"}, sleeps(1ms));
  const auto next = watch(source.then({.key = "next"}, sleeps(10ms)));
  expect_run("");
  start(seen("parent"), runs(source));
  expect_after(5ms, "start parent, start source, finish source Done(), finish parent Done()");
  source.cancel();
  expect_run("next Done()");
}

TEST_F(Chains, THN_3_SHR_6_a_job_has_one_continuation_or_any_number_of_handles) {
  const auto continued = start({}, sleeps(1ms));
  const auto shared = start({}, sleeps(1ms));
  continued.then(sleeps(0ms));
  shared.shared();
  watch(shared.shared().then({.key = "after a handle"}, sleeps(0ms)));
  expect_run("after a handle Done()");
  log_thrown([&] { continued.then(sleeps(0ms)); });
  log_thrown([&] { continued.shared(); });
  log_thrown([&] { shared.then(sleeps(0ms)); });
  expect_log("StateError, StateError, StateError");
}

TEST_F(Chains, THN_4_ERR_2_a_failure_passes_down_the_chain_and_only_the_last_link_answers) {
  start(seen("a"), fails(1ms))
      .then({.key = "b", .observer = recorder}, lends(0ms))
      .then({.key = "c", .observer = recorder}, lends(0ms));
  expect_run(
      "start a, error a boom later, finish a Failed(boom), error b boom later, "
      "finish b Failed(boom), error c boom later, finish c Failed(boom), answer c boom");
  EXPECT_FALSE(kept);
}

TEST_F(Chains, THN_5_CAN_16_cancellation_crosses_the_links_both_ways_within_the_call) {
  const auto first = watch(start({.key = "a"}, sleeps(1s)));
  const auto middle = watch(first.then({.key = "b"}, sleeps(1s)));
  const auto last = watch(middle.then({.key = "c"}, sleeps(1s)));
  middle.cancel();
  EXPECT_TRUE(first.is_cancelled() && last.is_cancelled());
  expect_run("a Cancelled(chain), b Cancelled(manual), c Cancelled(chain)");
  expect_text(to_string(*last.outcome()->cancelled().reason_as<ChainCancelReason>()->cause),
              "Cancelled(manual)");
}

TEST_F(Chains, THN_5_SHR_3_a_refused_or_held_request_goes_no_further) {
  const auto refuses = start(stubborn("a"), sleeps(1ms));
  const auto holds = start({}, [](Ctx ctx) { return ctx.uncancellable(sleep(5ms)); });
  watch(refuses.then({.key = "next"}, sleeps(0ms)));
  watch(holds.shared({.key = "handle"}));
  refuses.cancel();
  holds.cancel();
  expect_after(4ms, "next Done()");
  expect_run("handle Cancelled(chain)");
}

TEST_F(Chains, THN_6_a_cancelled_continuation_outlasts_its_source_and_does_not_observe_it) {
  const auto next = watch(start(stubborn("a"), fails(10ms)).then({.key = "b"}, lends(0ms)));
  next.cancel();
  EXPECT_TRUE(next.is_cancelled());
  expect_after(9ms, "");
  expect_run("b Cancelled(manual), uncaught boom");
  EXPECT_FALSE(kept || next.outcome()->cancelled().started());
}

TEST_F(Chains, a_chain_whose_deferred_head_is_dropped_ends_cancelled) {
  watch(make({}, sleeps(0ms)).then({.key = "next"}, sleeps(0ms)));
  expect_run("next Cancelled(chain)");
}

TEST_F(Chains, SHR_1_SHR_4_each_handle_ends_with_the_source_s_value_on_a_later_turn) {
  const auto source = start({}, [](Ctx) { return std::string("value"); });
  const auto early = source.shared({.key = "early", .observer = recorder});
  source.when_finished([&] { log(early.is_finished() ? "too soon" : "source"); });
  expect_run("source, finish early Done(value)");
  source.shared({.key = "late", .observer = recorder});
  expect_log("");
  expect_run("finish late Done(value)");
}

TEST_F(Chains, SHR_2_cancelling_a_handle_ends_it_alone_even_if_it_is_the_last) {
  const auto source = watch(start({.key = "source"}, sleeps(1ms)));
  const auto second = watch(source.shared({.key = "b"}));
  watch(source.shared({.key = "a"})).cancel();
  expect_log("a Cancelled(manual)");
  second.cancel();
  expect_run("b Cancelled(manual), source Done()");
}

TEST_F(Chains, SHR_3_SHR_4_handles_end_as_their_source_accepts_a_cancellation) {
  const auto source = start({}, lends(1s));
  kept->on_dispose(slowly(10ms, "cleanup"));
  watch(source.shared({.key = "a"}));
  watch(source.shared({.key = "b"}));
  source.cancel();
  watch(source.shared({.key = "late"}));
  expect_log("a Cancelled(chain), b Cancelled(chain)");
  expect_run("late Cancelled(chain), cleanup");
}

TEST_F(Chains, SHR_5_handles_all_hear_a_failure_and_there_is_one_answer) {
  const auto source = start({}, fails(1ms));
  source.shared({.key = "a", .observer = recorder});
  source.shared({.key = "b", .observer = recorder});
  expect_run(
      "error a boom later, finish a Failed(boom), error b boom later, finish b Failed(boom), "
      "answer a boom");
  source.shared({.key = "late", .observer = recorder});
  expect_run("error late boom never, finish late Failed(boom)");
  start({}, awaits(start({}, fails(1ms)).shared()));
  expect_run("caught boom");
  start({}, fails(1ms)).shared().cancel();
  expect_run("uncaught boom");
}

TEST_F(Chains, THN_5_a_link_hears_at_once_of_a_source_that_gives_up_is_dropped_or_was_cancelled) {
  const auto quitter = make({}, [](Ctx) { throw Cancelled(); });
  const auto unstarted = spawn(loop, sleeps(1s));
  const auto running = start({}, sleeps(1s));
  const auto first = quitter.then(lends(0ms));
  const auto second = unstarted.then(lends(0ms));
  quitter.start(loop);
  unstarted.cancel();
  running.cancel();
  EXPECT_TRUE(first.is_cancelled() && second.is_cancelled());
  EXPECT_TRUE(running.then(lends(0ms)).is_cancelled());
  expect_run("");
  EXPECT_FALSE(kept);
}

TEST_F(Chains, THN_6_a_continuation_cancelled_after_its_source_is_done_is_skipped) {
  const auto source = start({}, sleeps(0ms));
  const auto next = source.then({.key = "a", .observer = recorder}, lends(0ms));
  source.when_finished([&] { next.cancel(); });
  expect_run("finish a Cancelled(manual)");
}

TEST_F(Chains, SHR_5_ERR_4_a_failure_has_one_answer_however_late_its_follower_comes) {
  const auto answered = start({}, fails(1ms));
  expect_run("uncaught boom");
  answered.shared();
  expect_run("");
  const auto source = start(seen("a"), fails(1ms));
  source.when_finished([&] { loop.post([&] { source.shared().ignore_failure(); }); });
  expect_run("start a, error a boom later, finish a Failed(boom)");
}

}  // namespace chain_test
