#include <string>
#include <vector>

#include "lanes/fixture.hpp"

namespace accumulator_test {

using namespace lanes_fixture;

class Accumulators : public LanesTest {
 public:
  /// Joins texts with `+`, after calling `in_merge`.
  Accumulator<std::string> joiner(Gathering options) {
    return a.accumulate<std::string>(
        std::move(options),
        [this](const std::string& so_far, const std::string& incoming) {
          ++merges;
          if (in_merge) in_merge();
          return so_far + "+" + incoming;
        },
        [this](Ctx, const std::string& text) { stamp(text); });
  }
  /// Event 1, job B, event 2.
  void interleave(AccumulationPolicy policy) {
    const auto events = gather(a, {.key = "G", .policy = policy, .cancellable = false});
    events.add('1');
    put(a, "B");
    events.add('2');
  }

  Callback<void()> in_merge;
  int merges = 0;
};

TEST_F(Accumulators, ACC_1_making_one_queues_nothing_and_its_options_apply_to_each_group) {
  const auto events = gather(a, {.key = "k", .describe = [] { return "label"; }});
  expect_keys(a.queue().jobs(), "");
  const auto first = events.add('1');
  expect_run("1@0");
  const auto second = events.add('2');
  expect_run("2@0");
  EXPECT_NE(first, second);
  expect_text(to_string(first) + to_string(second), "Job(k: label)Job(k: label)");
  expect_throws([] { Accumulator<char>().add('1'); }, "StateError");
}

TEST_F(Accumulators, ACC_2_add_runs_nothing_and_queues_a_new_group_at_the_tail) {
  const auto sums = controller->collect<int>([](Ctx ctx, const std::vector<int>& numbers) {
    ctx.emit(numbers.front() + numbers.back());
    return numbers.size();
  });
  controller->enqueue(Options{.key = "first"}, works("first"));
  const auto group = sums.add(3);
  sums.add(4);
  EXPECT_EQ(controller->queue().jobs().back(), group);
  EXPECT_EQ(*controller->current_state(), 0);
  expect_run("first@0");
  expect_outcome(group, "Done(2)");
  EXPECT_EQ(*controller->current_state(), 7);
}

TEST_F(Accumulators, ACC_3_collect_gives_the_events_in_order_and_none_that_came_after_sealing) {
  Accumulator<char> events;
  events = a.collect<char>([&](Ctx, const std::vector<char>& group) {
    if (group.size() > 1) events.add('z');
    stamp({group.begin(), group.end()});
  });
  for (const char event : {'c', 'a', 'b'}) events.add(event);
  expect_run("cab@0, z@0");
}

TEST_F(Accumulators, ACC_4_the_first_event_is_the_value_and_later_ones_merge_inside_add) {
  const auto texts = joiner({});
  texts.add("x");
  EXPECT_EQ(merges, 0);
  texts.add("y");
  texts.add("z");
  EXPECT_EQ(merges, 2);
  expect_run("x+y+z@0");
}

TEST_F(Accumulators, ACC_4_a_merge_may_change_the_value_in_place) {
  const auto sums =
      a.accumulate<int>([](int& sum, int more) { sum += more; }, [](Ctx, int sum) { return sum; });
  sums.add(1);
  EXPECT_EQ(loop.run(sums.add(2)), 3);
}

TEST_F(Accumulators, ACC_5_a_merge_that_throws_changes_neither_value_nor_place_nor_timer) {
  const auto texts =
      joiner({.key = "G", .policy = AccumulationPolicy::replace, .timing = debounce(10ms)});
  texts.add("x");
  loop.advance(5ms);
  put(a, "B", 1ms);
  in_merge = [] { throw Boom(); };
  expect_throws([&] { texts.add("y"); }, "boom");
  expect_keys(a.queue().jobs(), "G B");
  expect_run("B@5, x@10");
}

TEST_F(Accumulators, ACC_6_a_merge_may_not_add_or_cancel_its_group_or_close) {
  const auto texts = joiner({});
  const auto group = texts.add("x");
  in_merge = [&] { texts.add("inner"); };
  expect_throws([&] { texts.add("y"); }, "StateError");
  in_merge = [&] { group.cancel(); };
  expect_throws([&] { texts.add("y"); }, "StateError");
  expect_outcome(group, "Cancelled(manual)");

  texts.add("z");
  in_merge = [&] { controller->close(CloseMode::drain); };
  expect_throws([&] { texts.add("y"); }, "StateError");
  expect_run("z@0");
}

TEST_F(Accumulators, ACC_7_two_with_one_key_and_timing_share_nothing) {
  const Gathering options{.key = "k", .timing = debounce(10ms)};
  const auto one = gather(a, options);
  const auto two = gather(a, options);
  one.add('1');
  loop.advance(5ms);
  two.add('2');
  expect_run("1@10, 2@15");
}

TEST_F(Accumulators, ACC_7_policies_and_searches_see_the_key_of_a_group) {
  const auto group = gather(a, {.key = "k", .timing = debounce(10ms)}).add('1');
  EXPECT_EQ(a.last_job_where([](const AnyJob& job) { return job.key() == Key("k"); }), group);
  EXPECT_EQ(put(a, {.key = "k", .policy = Policy::droppable}, works("dropped")), group);
  put(a, {.key = "k", .policy = Policy::replace}, works("new"));
  expect_outcome(group, "Cancelled(replaced)");
  expect_run("new@0");
}

TEST_F(Accumulators, ACC_8_a_debounce_seals_its_group_even_on_a_busy_queue) {
  const auto events = gather(a, {.timing = debounce(10ms)});
  put(a, "busy", 100ms);
  events.add('1');
  expect_after(10ms, "busy@0");
  events.add('2');
  expect_run("1@100, 2@100");
}

TEST_F(Accumulators, ACC_8_a_group_is_sealed_before_its_rules_and_on_start) {
  Accumulator<char> events;
  int asked = 0;
  events = gather(a, {.can_start = [&](int) {
                    if (++asked == 1) events.add('2');
                    return true;
                  }});
  controller->started = [&](const AnyJob&) {
    if (asked == 2) events.add('3');
  };
  events.add('1');
  expect_run("1@0, 2@0, 3@0");
}

TEST_F(Accumulators, ACC_9_join_feeds_the_open_group_in_place) {
  interleave(AccumulationPolicy::join);
  expect_run("12@0, B@0");
}

TEST_F(Accumulators, ACC_10_replace_moves_the_group_to_the_tail_and_ends_nothing) {
  controller->finished = log.note("finish");
  interleave(AccumulationPolicy::replace);
  expect_keys(a.queue().jobs(), "B G");
  expect_run("B@0, finish, 12@10, finish");
}

TEST_F(Accumulators, ACC_11_adjacent_feeds_only_a_group_that_is_last_now) {
  interleave(AccumulationPolicy::adjacent);
  expect_run("1@0, B@0, 2@10");

  const auto events = gather(a, {.policy = AccumulationPolicy::adjacent});
  events.add('3');
  put(a, "gone").cancel();
  events.add('4');
  expect_run("34@10");
}

TEST_F(Accumulators, ACC_11_adjacent_feeds_an_older_open_group_that_has_become_last) {
  const auto events = gather(a, {.policy = AccumulationPolicy::adjacent});
  events.add('1');
  const auto between = put(a, "B");
  const auto newer = events.add('2');
  between.cancel();
  newer.cancel();
  events.add('3');
  expect_run("13@0");
}

TEST_F(Accumulators, ACC_18_QUE_22_an_unready_group_is_listed_and_overtaken_whatever_the_key) {
  const auto events = gather(a, {.key = "k", .timing = debounce(50ms)});
  events.add('1');
  put(a, "k", 60ms);
  put(a, "later");
  expect_after(1ms, "k@0");
  expect_keys(a.queue().jobs(), "k later");
  expect_run("1@60, later@60");
}

TEST_F(Accumulators, ACC_19_callers_share_one_handle_and_chain_on_shared) {
  for (const auto policy :
       {AccumulationPolicy::join, AccumulationPolicy::replace, AccumulationPolicy::adjacent}) {
    const auto events = gather(a, {.policy = policy});
    const auto first = events.add('1');
    expect_throws([&] { first.then([](JobContext) {}); }, "StateError");
    const auto shared = first.shared();
    const auto second = events.add('2');
    EXPECT_EQ(first, second);
    second.cancel();
    expect_run("");
    expect_outcome(first, "Cancelled(manual)");
    expect_outcome(shared, "Cancelled(chain)");
  }
}

TEST_F(Accumulators, ACC_20_a_group_that_is_not_cancellable_stays_open_unless_forced) {
  const auto events = gather(a, {.timing = debounce(10ms), .cancellable = false});
  const auto group = events.add('1');
  group.cancel();
  EXPECT_EQ(a.queue().clear(), 0U);
  EXPECT_EQ(events.add('2'), group);
  EXPECT_EQ(a.queue().clear({.force = true}), 1U);
  expect_no_timer();
}

TEST_F(Accumulators, ACC_21_a_handler_runs_once_for_a_started_group_and_input_is_not_carried_over) {
  const Gathering options{.if_failed = [](int state, const Failed&) { return state + 1; },
                          .if_cancelled = notes("if_cancelled")};
  const auto events =
      a.collect<Tracked>(options, [](Ctx, const std::vector<Tracked>&) { throw Boom(); });
  const auto unstarted = events.add(Tracked(log, "x"));
  unstarted.cancel();
  expect_log("~x");
  events.add(Tracked(log, "y"));
  const auto failing = events.add(Tracked(log, "y"));
  expect_run("~y, ~y, uncaught boom");
  expect_outcome(failing, "Failed(boom)");
  EXPECT_EQ(*controller->current_state(), 1);
}

TEST_F(Accumulators, ACC_22_the_timeout_counts_from_the_start_and_is_checked_at_the_making) {
  gather(a, {.timing = debounce(20ms), .timeout = 5ms, .if_cancelled = notes("timeout")}, 1s)
      .add('1');
  expect_run("1@20, timeout@25");
  expect_throws([&] { gather(a, {.timeout = 0ms}); }, "ArgumentError");
  expect_throws([&] { gather(a, {.cancellable = false, .timeout = 1ms}); }, "ArgumentError");
}

TEST_F(Accumulators, ACC_23_close_flushes_nothing_and_stops_the_timers) {
  const auto debounced = gather(a, {.timing = debounce(10ms), .cancellable = false}).add('1');
  const auto throttled = gather(b, {.timing = throttle(10ms, {.start_at_once = false})}).add('2');
  controller->close();
  expect_outcome(debounced, "Cancelled(closed)");
  expect_outcome(throttled, "Cancelled(closed)");
  expect_no_timer();
}

TEST_F(Accumulators, ACC_24_a_drain_runs_groups_at_their_times_and_leaves_no_timer) {
  gather(a, {.timing = debounce(10ms)}).add('1');
  gather(a, {.timing = throttle(20ms, {.start_at_once = false})}).add('2');
  const auto last = gather(b, {.timing = debounce(1s)}).add('3');
  const Completion closed = controller->close(CloseMode::drain);
  expect_after(25ms, "1@10, 2@20");
  EXPECT_FALSE(closed.is_finished());
  last.cancel();
  expect_no_timer();
  EXPECT_TRUE(closed.is_finished());
}

TEST_F(Accumulators, ACC_25_after_a_close_each_add_gives_a_fresh_cancelled_job) {
  const auto texts = joiner({.timing = debounce(10ms)});
  texts.add("x");
  controller->close(CloseMode::drain);
  const auto late = texts.add("y");
  EXPECT_NE(texts.add("z"), late);
  expect_outcome(late, "Cancelled(closed)");
  expect_run("x@10");
  EXPECT_EQ(merges, 0);
  controller.reset();
  expect_outcome(texts.add("gone"), "Cancelled(closed)");
}

}  // namespace accumulator_test
