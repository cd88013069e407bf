#include <limits>

#include "lanes/fixture.hpp"

namespace priority_test {

using namespace lanes_fixture;

class Priority : public LanesTest {
 public:
  SoloJob<> at(const Lane<int>& lane, const char* name, int priority, bool cancellable = true) {
    return put(lane, {.key = name, .priority = priority, .cancellable = cancellable}, works(name));
  }

  Lane<int> small = controller->lane("small", {.capacity = 3});
};

TEST_F(Priority, PRI_1_higher_starts_first_and_equals_in_order_and_the_running_job_goes_on) {
  put(a, "running");
  expect_after(1ms, "running@0");
  at(a, "lowest", std::numeric_limits<int>::min());
  at(a, "low", -1);
  a.enqueue(works("plain"));
  at(a, "high", 1);
  a.enqueue_job(a.job({.key = "high2"}, works("high2")), {.priority = 1});
  at(a, "top", std::numeric_limits<int>::max());
  at(a, "zero", 0);
  expect_run("top@10, high@20, high2@30, plain@40, zero@50, low@60, lowest@70");
}

TEST_F(Priority, PRI_1_the_controllers_own_queue_takes_one_beside_other_options) {
  controller->enqueue({.key = "poll", .policy = Policy::droppable, .priority = -1}, works("poll"));
  controller->enqueue({.priority = 9, .timeout = 1s}, works("stop"));
  expect_run("stop@0, poll@10");
}

TEST_F(Priority, PRI_2_first_goes_to_the_head_of_its_own_priority) {
  for (const int priority : {-1, 0, 1}) {
    put(a, {.key = priority * 10, .priority = priority}, works("old"));
    put(a, {.key = priority * 10 + 1, .first = true, .priority = priority}, works("new"));
  }
  expect_keys(a.queue().jobs(), "11 10 1 0 -9 -10");
  a.queue().clear();
}

TEST_F(Priority, PRI_3_a_queued_job_moves_to_the_tail_of_its_new_priority) {
  const auto x = put(a, "x");
  const auto y = put(a, "y");
  at(a, "z", 2);
  const Queue queue = a.queue();
  EXPECT_TRUE(queue.promote(y, 2));
  EXPECT_FALSE(queue.promote(y, 2) || queue.promote(y, 1) || queue.set_priority(x, 0));
  expect_keys(queue.jobs(), "z y x");
  EXPECT_TRUE(queue.set_priority(y, -1));
  EXPECT_EQ(queue.priority_of(y), -1);
  EXPECT_FALSE(b.queue().promote(x, 5) || queue.promote({}, 5) || b.queue().priority_of(x));
  expect_after(11ms, "z@0, x@10");
  EXPECT_FALSE(queue.set_priority(x, 5));
  expect_run("y@20");
}

TEST_F(Priority, PRI_4_a_droppable_match_is_promoted_and_never_demoted) {
  put(a, "x");
  const auto y = put(a, "y");
  for (const int priority : {3, 1}) {
    EXPECT_EQ(put(a, {.key = "y", .policy = Policy::droppable, .priority = priority}, works("no")),
              y);
    EXPECT_EQ(a.queue().priority_of(y), 3);
  }
  expect_run("y@0, x@10");
}

TEST_F(Priority, PRI_5_in_a_pool_it_orders_a_key_and_one_whose_key_is_held_is_overtaken) {
  put(p, "k", 30ms);
  expect_after(1ms, "k@0");
  put(p, {.key = "k"}, works("k0"));
  put(p, {.key = "k", .priority = 5}, works("k5"));
  at(p, "low", -1);
  expect_run("low@1, k5@30, k0@40");
}

TEST_F(Priority, PRI_6_a_full_queue_ends_its_last_cancellable_job_of_a_lower_priority) {
  const auto older = at(small, "older", 0);
  const auto newer = at(small, "newer", 0);
  at(small, "firm", -1, false);
  expect_outcome(at(small, "equal", 0), "Cancelled(full)");
  at(small, "stop", 1);
  expect_outcome(newer, "Cancelled(full)");
  EXPECT_FALSE(newer.outcome()->cancelled().started());
  at(small, "stop2", 1);
  expect_outcome(older, "Cancelled(full)");
  expect_outcome(at(small, "stop3", 1), "Cancelled(full)");
  expect_run("stop@0, stop2@10, firm@20");
}

TEST_F(Priority, PRI_6_a_job_with_no_options_takes_the_room_of_a_negative_one) {
  for (const char* name : {"1", "2", "3"}) at(small, name, -1);
  small.enqueue(works("plain"));
  expect_run("plain@0, 1@10, 2@20");
}

TEST_F(Priority, PRI_6_no_callback_sees_the_queue_over_its_capacity) {
  for (const char* name : {"1", "2", "3"}) at(small, name, 0);
  bool is_first = true;
  const auto heard = controller->subscribe_to_jobs({}, [&](const AnyJob&) {
    EXPECT_EQ(small.queue().length(), 3U);
    if (std::exchange(is_first, false)) at(small, "inner", 1);
  });
  at(small, "outer", 1);
  expect_keys(small.queue().jobs(), "outer inner 1");
}

TEST_F(Priority, PRI_7_groups_have_the_accumulators_and_adjacent_looks_at_that_priority) {
  const auto events = gather(a, {.policy = AccumulationPolicy::adjacent, .priority = 1}, 10ms);
  events.add('a');
  put(a, "plain");
  events.add('b');
  at(a, "equal", 1);
  events.add('c');
  expect_run("ab@0, equal@10, c@20, plain@30");
}

TEST_F(Priority, PRI_7_a_promoted_group_keeps_its_timing_and_passes_older_ones) {
  const auto events = gather(p, {.key = "k",
                                 .policy = AccumulationPolicy::adjacent,
                                 .timing = throttle(20ms, {.start_at_once = false})});
  events.add('a');
  put(p, "between");
  p.queue().promote(events.add('b'), 1);
  expect_run("between@0, b@20, a@40");
}

TEST_F(Priority, PRI_8_a_job_that_its_own_start_rule_outranks_still_starts) {
  const auto enqueues = [&](int) {
    put(a, {.key = "k", .first = true, .priority = 1}, works("urgent"));
    return true;
  };
  put(a, {.key = "k", .can_start = enqueues}, works("vetted"));
  expect_run("vetted@0, urgent@10");
}

struct PoolTrace : Priority {
  void traced(const char* name, int priority = 0) {
    loop.set_debug([&](std::string_view line) { log(std::string(line)); });
    put(p, {.key = name, .priority = priority}, [](Ctx) -> Task<> { co_await sleep(10ms); });
    loop.set_debug({});
  }
};

TEST_F(PoolTrace, POO_15_the_trace_says_whether_a_job_waits_for_its_key_or_for_a_place) {
  traced("x");
  expect_log("enqueue Job(x)");
  traced("x");
  expect_log("enqueue Job(x): it waits for its key, behind Job(x)");
  loop.poll();
  traced("x");
  expect_log("enqueue Job(x): it waits for its key, which Job(x) holds");
  traced("y");
  expect_log("enqueue Job(y)");
  loop.poll();
  traced("z", 2);
  expect_log("enqueue Job(z) at priority 2: it waits for a place, with 2 running");
}

TEST_F(PoolTrace, POO_15_the_trace_counts_the_places_that_earlier_jobs_are_about_to_take) {
  traced("x");
  traced("x");
  traced("y");
  expect_log("enqueue Job(x), enqueue Job(x): it waits for its key, behind Job(x), enqueue Job(y)");
  traced("z");
  expect_log("enqueue Job(z): it waits for a place, with 0 running and 2 about to start");
  traced("urgent", 1);
  expect_log("enqueue Job(urgent) at priority 1");
  loop.run();

  traced("x");
  traced("x");
  loop.poll();
  log.take();
  traced("y");
  expect_log("enqueue Job(y)");
  traced("z");
  expect_log("enqueue Job(z): it waits for a place, with 1 running and 1 about to start");
}

}  // namespace priority_test
