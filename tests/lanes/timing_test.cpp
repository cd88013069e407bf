#include <string_view>

#include "lanes/fixture.hpp"

namespace timing_test {

using namespace lanes_fixture;

class Timings : public LanesTest {
 public:
  void add_every(Duration gap, const Accumulator<char>& events, std::string_view text) {
    for (const char event : text) {
      events.add(event);
      loop.advance(gap);
    }
  }
};

TEST_F(Timings, ACC_12_a_zero_span_is_no_timing_and_a_negative_one_is_an_argument_error) {
  gather(a, {.timing = debounce(0ms)}).add('1');
  gather(b, {.timing = throttle(0ms, {.start_at_once = false})}).add('2');
  // A timer, even one that is due, would come after this.
  loop.post(log.note("next turn"));
  expect_run("1@0, 2@0, next turn");
  expect_throws([&] { gather(a, {.timing = debounce(-1ms)}); }, "ArgumentError");
  expect_throws([&] { gather(a, {.timing = throttle(-1ms)}); }, "ArgumentError");
}

TEST_F(Timings, ACC_13_a_debounce_counts_from_the_latest_event_even_an_equal_one) {
  const auto events = a.accumulate<char>(
      {.timing = debounce(10ms)}, [](char first, char) { return first; },
      [this](Ctx, char event) { stamp({event}); });
  add_every(6ms, events, "xxx");
  expect_run("x@22");
}

TEST_F(Timings, ACC_14_steady_events_postpone_a_group_unless_it_has_a_max_wait) {
  add_every(9ms, gather(a, {.timing = debounce(10ms)}), "0123456789");
  expect_run("0123456789@91");
}

TEST_F(Timings, ACC_14_max_wait_counts_from_the_first_event_of_each_group) {
  add_every(9ms, gather(a, {.timing = debounce(10ms, 25ms)}), "0123456");
  expect_run("012@25, 345@52, 6@64");
  gather(a, {.timing = debounce(1s, 6ms)}).add('7');
  expect_run("7@70");
  expect_throws([&] { gather(a, {.timing = debounce(10ms, 0ms)}); }, "ArgumentError");
}

TEST_F(Timings, ACC_15_each_start_begins_an_interval_that_events_do_not_extend) {
  const auto events = gather(a, {.timing = throttle(10ms)});
  add_every(3ms, events, "012345");
  expect_run("0@0, 123@10, 45@20");
  expect_after(20ms, "");
  events.add('6');
  expect_run("6@40");
}

TEST_F(Timings, ACC_15_the_interval_begins_at_the_actual_start_and_holds_every_group) {
  const auto events = gather(a, {.policy = AccumulationPolicy::adjacent, .timing = throttle(10ms)});
  put(a, "busy", 25ms);
  for (const char event : {'1', '2', '3'}) {
    events.add(event);
    put(a, "x", 1ms);
  }
  expect_run("busy@0, 1@25, x@25, x@26, x@27, 2@35, 3@45");
}

TEST_F(Timings, ACC_16_without_start_at_once_only_a_group_after_a_rest_begins_an_interval) {
  const auto events = gather(a, {.timing = throttle(10ms, {.start_at_once = false})}, 15ms);
  events.add('1');
  expect_after(22ms, "1@10");
  events.add('2');
  expect_after(28ms, "2@25");
  events.add('3');
  expect_run("3@60");
}

TEST_F(Timings, ACC_16_a_group_made_during_an_interval_waits_only_for_the_rest_of_it) {
  const auto events = gather(a, {.timing = throttle(10ms, {.start_at_once = false})});
  events.add('1');
  expect_after(14ms, "1@10");
  events.add('2');
  expect_run("2@20");
}

TEST_F(Timings, ACC_17_a_refused_group_loses_its_events_and_begins_no_interval) {
  const auto events =
      gather(a, {.timing = throttle(10ms), .can_start = [](int state) { return state == 1; }});
  const auto refused = events.add('1');
  expect_after(1ms, "");
  expect_outcome(refused, "Cancelled(rules: can_start)");
  controller->external_set_state(1);
  events.add('2');
  expect_run("2@1");
}

TEST_F(Timings, ACC_17_a_group_cancelled_from_on_start_has_started) {
  const auto events = gather(a, {.timing = throttle(10ms), .if_cancelled = notes("if_cancelled")});
  controller->started = [](const AnyJob& job) { job.cancel(); };
  events.add('1');
  expect_after(1ms, "if_cancelled@0");
  controller->started = nullptr;
  events.add('2');
  expect_run("2@10");
}

TEST_F(Timings, ACC_20_cancelling_a_group_never_shortens_the_interval) {
  const auto events = gather(a, {.timing = throttle(10ms)});
  events.add('1');
  expect_after(2ms, "1@0");
  events.add('2').cancel();
  expect_no_timer();
  events.add('3');
  expect_run("3@10");
}

}  // namespace timing_test
