// Closing and draining.

#include "fixture.hpp"

namespace close_test {

using namespace controller_fixture;
using Closing = ControllerTest;
constexpr CloseMode drain = CloseMode::drain;

TEST_F(Closing, CLO_1_close_refuses_at_once_finishes_later_and_always_gives_one_completion) {
  for (const CloseMode mode : {CloseMode::cancel, drain}) {
    c = solo::make<Open>(loop);
    loop.run();
    expect(!c->is_closed());
    const Completion closed = c->close(mode);
    expect(c->is_closed() && !c->is_finished() && !closed.is_finished());
    expect(c->close() == closed);
    loop.run();
    expect(c->is_finished() && closed.is_finished() && c->close(drain) == closed);
  }
}

TEST_F(Closing, CLO_2_RSN_4_the_queue_is_emptied_then_ended_in_order_then_the_root_is_asked) {
  watch(running({.key = "root"})).when_cancelled(log.note("root asked"));
  watch(add({.key = "a"})).when_cancelled([&] { expect_queue(""); });
  watch(add({.key = "firm", .cancellable = false}));
  watch(add({.key = "b"}));
  watch(c->close(), "closed");
  expect_log("a Cancelled(closed), firm Cancelled(closed), b Cancelled(closed), root asked");
  expect_run("root Cancelled(closed), closed");
}

TEST_F(Closing, CLO_2_close_waits_for_a_root_that_refuses) {
  watch(running({.key = "root", .cancellable = false}));
  watch(c->close(), "closed");
  expect_run("-root, root Done(), closed");
}

TEST_F(Closing, CLO_3_a_drain_runs_what_was_accepted_by_the_usual_rules) {
  const auto events = c->collect<int>({.timing = debounce(50ms)},
                                      [this](Ctx, const std::vector<int>&) { log("group"); });
  events.add(1);
  running({.key = "a"});
  watch(add({.key = "refused", .can_start = below(0)}));
  add({}, starts(job({.key = "child"}, works())));
  expect(!c->is_draining());
  watch(c->close(drain), "closed");
  expect_after(49ms, "-a, refused Cancelled(rules: can_start), +child, -child");
  expect(c->is_draining());
  expect_run("group, closed");
  expect(!c->is_draining());
}

TEST_F(Closing, CLO_4_cancel_cuts_a_drain_short_and_a_drain_after_it_does_nothing) {
  running({.key = "root", .cancellable = false});
  watch(add({.key = "a"}));
  watch(c->close(drain), "closed");
  c->close();
  expect_log("a Cancelled(closed)");
  expect(!c->is_draining());
  c->close(drain);
  expect(!c->is_draining());
  expect_run("-root, closed");
}

TEST_F(Closing, CLO_4_cancel_all_empties_a_drain) {
  watch(running({.key = "root"}));
  watch(add({.key = "a"}));
  watch(c->close(drain), "closed");
  c->cancel_all();
  expect_run("a Cancelled(manual), root Cancelled(manual), closed");
}

TEST_F(Closing, CLO_5_new_jobs_end_at_once_and_evict_nothing_but_a_drain_shares_a_match) {
  const auto root = running({.key = "k", .cancellable = false});
  const auto queued = add({.key = "k"});
  c->close(drain);
  for (const Policy policy : {Policy::sequential, Policy::replace, Policy::restart}) {
    expect_outcome(add({.key = "k", .policy = policy, .cancellable = false}), "Cancelled(closed)");
  }
  expect_outcome(SoloJob<>(c->enqueue(works())), "Cancelled(closed)");
  expect_outcome(add({.key = "new", .policy = Policy::droppable}), "Cancelled(closed)");
  expect(add({.key = "k", .policy = Policy::droppable}) == queued && queued.is_queued());
  c->close();
  expect_outcome(add({.key = "k", .policy = Policy::droppable}), "Cancelled(closed)");
  expect_run("-k");
}

TEST_F(Closing, CLO_6_CLO_7_on_close_may_write_then_listeners_go_then_close_completes) {
  use_hooks();
  hooks.close = [&] {
    expect(!c->is_finished());
    set(2);
    c->close();
    spawn(loop, [&](JobContext) { return step(1s, "not awaited"); });
  };
  const auto a = c->subscribe([tracked = Tracked(log, "A")] {});
  c->close().when_finished([&] { log(c->is_finished() ? "finished" : "unfinished"); });
  const auto b = listen("B");
  set(1);
  expect_run("B 1, B 2, ~A, finished, not awaited");
  expect(!a.is_active() && !c->has_listeners());
  const auto late = c->subscribe([tracked = Tracked(log, "late")] {});
  expect(!late.is_active() && !c->has_listeners());
  log_thrown([&] { set(3); });
  log_thrown([&] { c->external_update([](State&) {}); });
  c->close();
  expect_run("~late, StateError, StateError");
  expect_state("2");
}

TEST_F(Closing, CLO_6_no_timer_of_the_controller_is_left) {
  const auto events =
      c->collect<int>({.timing = throttle(1h)}, [](Ctx, const std::vector<int>&) {});
  events.add(1);
  expect_after(0ms, "");
  events.add(2);
  running({.key = "a", .timeout = 1h});
  c->close();
  expect_run("");
  expect(loop.elapsed() == 0ms && c->is_finished());
}

TEST_F(Closing, CLO_8_closing_writes_nothing_frees_nothing_and_observes_nothing) {
  const auto a = listen("A");
  add({.key = "a", .cancellable = false}, fails());
  expect_after(0ms, "");
  outside(end_of(c->close()));
  expect_run("answer a boom, got it");
  auto holder = solo::make<Controller<Tracked>>(loop, Tracked(log, "state"));
  loop.run(holder->close());
  expect_log("");
  holder.reset();
  expect_log("~state");
}

TEST_F(Closing, CLO_9_DIA_9_close_waits_until_each_reader_of_the_stream_has_taken_the_end) {
  const auto slow = [&](JobContext, const Snapshot<State>&) { return step(10ms, "read"); };
  const Job<> reader = each(loop, c->states(), slow);
  set(1);
  set(2);
  watch(c->close(), "closed");
  expect_after(19ms, "read");
  expect(c->is_finished());
  expect_text(to_string(c->pending()),
              "SoloPending(stream: a subscription has not taken its done event)");
  expect_run("read, closed");
  expect_outcome(reader, "Done()");
  expect(!c->pending());
  expect(!loop.run(c->states().next()));
}

TEST_F(Closing, CLO_9_a_reader_that_leaves_holds_close_no_more) {
  const auto stream = c->states(StartWith::current_state);
  spawn(loop, [&](JobContext) -> Task<> {
    co_await stream.next();
    co_await step(10ms, "left");
  });
  expect_after(0ms, "");
  watch(c->close(), "closed");
  expect_run("left, closed");
}

TEST_F(Closing, CLO_9_D_4_a_reader_that_awaits_close_gets_deadlock) {
  each(loop, c->states(),
       [&](JobContext, const Snapshot<State>&) { return attempt(end_of(c->close())); });
  set(1);
  expect_run("caught Deadlock");
  expect(c->close().is_finished());
}

}  // namespace close_test
