#include "lanes/fixture.hpp"

namespace capacity_test {

using namespace lanes_fixture;

class Capacity : public LanesTest {
 public:
  Lane<int> small = controller->lane("small", {.capacity = 2});
};

TEST_F(Capacity, CAP_1_a_job_past_the_capacity_ends_at_once_and_the_running_do_not_count) {
  put(small, "1");
  put(small, "2");
  const auto refused = put(small, {.first = true, .cancellable = false}, works("refused"));
  expect_outcome(refused, "Cancelled(full)");
  EXPECT_FALSE(refused.outcome()->cancelled().started());
  expect_after(1ms, "1@0");
  put(small, "3");
  expect_outcome(small.enqueue(works("refused")), "Cancelled(full)");
  expect_run("2@10, 3@20");
}

TEST_F(Capacity, CAP_1_pools_and_the_controllers_own_queue_take_one_and_zero_is_refused) {
  const auto bounded = make<Open>(loop, LaneOptions{.capacity = 1});
  const auto pool = bounded->pool("pool", 4, {.capacity = 1});
  expect_throws([&] { bounded->lane("zero", {.capacity = 0}); }, "ArgumentError");
  expect_throws([&] { gather(pool, {.capacity = 0}); }, "ArgumentError");
  bounded->enqueue(works("own"));
  expect_outcome(bounded->enqueue(works("refused")), "Cancelled(full)");
  put(pool, "pooled");
  expect_outcome(put(pool, "refused"), "Cancelled(full)");
  expect_run("own@0, pooled@0");
}

TEST_F(Capacity, CAP_2_a_full_queue_takes_a_job_whose_policy_finds_a_match_or_makes_room) {
  const auto running = put(small, "r");
  expect_after(1ms, "r@0");
  const auto x = put(small, "x");
  put(small, "y");
  EXPECT_EQ(put(small, {.key = "x", .policy = Policy::droppable}, works("twin")), x);
  put(small, {.key = "x", .policy = Policy::replace}, works("new x"));
  expect_outcome(put(small, {.key = "r", .policy = Policy::restart}, works("new r")),
                 "Cancelled(full)");
  expect_run("y@10, new x@20");
  expect_outcome(running, "Done()");
}

TEST_F(Capacity, CAP_3_an_accumulator_counts_the_events_of_groups_that_have_not_started) {
  const auto events = gather(a, {.timing = debounce(10ms), .capacity = 2}, 50ms);
  events.add('1');
  events.add('2');
  loop.advance(5ms);
  expect_outcome(events.add('x'), "Cancelled(full)");
  expect_after(5ms, "12@10");
  events.add('3');
  loop.advance(10ms);
  const auto second = events.add('y');
  expect_outcome(events.add('z'), "Cancelled(full)");
  second.cancel();
  events.add('4');
  expect_run("3@60, 4@110");
}

TEST_F(Capacity, CAP_3_a_group_takes_one_place_in_its_queue_however_it_grows) {
  const auto events = gather(small, {.capacity = 2});
  const auto x = put(small, "x");
  put(small, "y");
  expect_outcome(events.add('0'), "Cancelled(full)");
  x.cancel();
  events.add('1');
  events.add('2');
  expect_run("y@0, 12@10");
}

}  // namespace capacity_test
