#include "lanes/fixture.hpp"

namespace flush_test {

using namespace lanes_fixture;

class Flush : public LanesTest {
 public:
  void stamp_at(const Completion& end, const char* name) {
    end.when_finished([=, this] { stamp(name); });
  }
};

TEST_F(Flush, ACC_26_it_makes_a_debounced_group_ready_and_later_events_begin_another) {
  const auto events = gather(a, {.timing = debounce(100ms)}, 10ms);
  events.add('a');
  loop.advance(5ms);
  events.add('b');
  stamp_at(events.flush(), "flushed");
  events.add('c');
  expect_log("");
  expect_run("ab@5, flushed@15, c@105");
}

TEST_F(Flush, ACC_26_throttled_groups_all_run_in_their_places_and_begin_an_interval) {
  const auto events =
      gather(a, {.policy = AccumulationPolicy::adjacent, .timing = throttle(100ms)}, 10ms);
  events.add('a');
  expect_after(20ms, "a@0");
  events.add('b');
  put(a, "job");
  events.add('c');
  events.flush();
  events.add('d');
  expect_run("b@20, job@30, c@40, d@140");
}

TEST_F(Flush, ACC_27_it_completes_when_every_group_so_far_has_ended) {
  const auto spans = p.accumulate<Duration>(
      {.timing = debounce(1h)}, [](Duration, Duration newest) { return newest; },
      [](Ctx, Duration span) -> Task<> { co_await sleep(span); });
  EXPECT_TRUE(spans.flush().is_finished());
  spans.add(30ms);
  stamp_at(spans.flush(), "first");
  spans.add(10ms);
  stamp_at(spans.flush(), "second");
  const auto cancelled = spans.add(1s);
  stamp_at(spans.flush(), "third");
  cancelled.cancel();
  expect_run("first@30, second@30, third@30");
}

TEST_F(Flush, ACC_27_it_waits_for_a_group_that_is_running_already) {
  const auto events = gather(a, {}, 10ms);
  events.add('a');
  expect_after(1ms, "a@0");
  stamp_at(events.flush(), "flushed");
  stamp_at(events.flush(), "again");
  expect_run("flushed@10, again@10");
}

TEST_F(Flush, ACC_27_it_completes_when_the_accumulator_and_its_controller_are_dropped) {
  std::optional<Completion> ended;
  {
    const auto events = gather(a, {.timing = debounce(1h)});
    events.add('a');
    ended = events.flush();
  }
  controller = {};
  EXPECT_TRUE(ended->is_finished());
}

TEST_F(Flush, ACC_27_awaiting_it_in_its_own_lane_is_a_deadlock_and_merge_may_not_call_it) {
  Accumulator<int> events;
  events = a.accumulate<int>([&](int&, int) { events.flush(); }, [&](Ctx, int) { stamp("group"); });
  a.enqueue([&](Ctx) -> Task<> {
    try {
      co_await events.flush();
    } catch (const Deadlock&) {
      log("deadlock");
    }
  });
  events.add(1);
  expect_throws([&] { events.add(2); }, "StateError");
  expect_run("deadlock, group@0");
}

TEST_F(Flush, CLO_11_closing_with_flush_runs_the_groups_of_every_lane_now) {
  const auto debounced = gather(a, {.timing = debounce(1h)}, 10ms);
  const auto throttled = gather(p, {.timing = throttle(1h, {.start_at_once = false})});
  debounced.add('d');
  throttled.add('t');
  put(a, "job");
  expect_after(1ms, "job@0");
  const Completion closed = controller->close(CloseMode::drain);
  EXPECT_EQ(controller->close(CloseMode::flush), closed);
  EXPECT_TRUE(controller->is_draining());
  stamp_at(closed, "closed");
  expect_run("t@1, d@10, closed@20");
  EXPECT_EQ(loop.elapsed(), 20ms);
}

TEST_F(Flush, CLO_12_a_drain_gives_way_at_the_earliest_limit) {
  const auto running = put(a, "running", 1h);
  const auto queued = put(a, "queued");
  put(b, {.cancellable = false}, works("firm", 50ms));
  controller->close(CloseMode::drain, 1s);
  const auto line = std::source_location::current().line() + 1;
  stamp_at(controller->close(CloseMode::flush, 20ms), "closed");
  controller->close(CloseMode::drain, 30ms);
  controller->close(CloseMode::drain);
  expect_after(19ms, "running@0, firm@0");
  EXPECT_TRUE(controller->is_draining());
  loop.advance(1ms);
  expect_outcome(running, "Cancelled(closed)");
  expect_outcome(queued, "Cancelled(closed)");
  EXPECT_EQ(queued.outcome()->cancelled().where().line(), line);
  expect_run("closed@50");
}

TEST_F(Flush, CLO_12_a_drain_that_ends_sooner_leaves_no_timer) {
  put(a, "job");
  loop.run(controller->close(CloseMode::drain, 1h));
  controller->close(CloseMode::drain, 1h);
  const auto cut_short = make<Open>(loop);
  cut_short->enqueue(works("never"));
  cut_short->close(CloseMode::drain, 1h);
  cut_short->close();
  expect_no_timer();
  expect_log("job@0");
}

TEST_F(Flush, CLO_12_a_limit_that_is_not_positive_cancels_within_the_call) {
  const auto queued = put(a, "never");
  controller->close(CloseMode::drain, std::optional<Duration>());
  EXPECT_TRUE(queued.is_queued());
  controller->close(CloseMode::drain, 0s);
  expect_outcome(queued, "Cancelled(closed)");
}

TEST_F(Flush, CLO_12_a_remote_call_may_give_a_limit) {
  const auto endless = put(a, "endless", 1h);
  controller->remote().call(&Open::close, CloseMode::drain);
  controller->remote().call(&Open::close, CloseMode::flush, 20ms);
  expect_after(20ms, "endless@0");
  expect_outcome(endless, "Cancelled(closed)");
}

}  // namespace flush_test
