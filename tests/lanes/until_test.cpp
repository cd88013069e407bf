#include <string>

#include "lanes/fixture.hpp"

namespace until_test {

using namespace lanes_fixture;

class Until : public LanesTest {
 public:
  static auto reaches(const Ctx& ctx, int least) {
    return ctx.until([least](int state) { return state >= least; });
  }
  Body waits_for(int least) {
    return [=, this](Ctx ctx) -> Task<> {
      const Snapshot<int> state = co_await reaches(ctx, least);
      stamp(std::to_string(*state));
    };
  }
  void write_after(Duration span, int state) {
    loop.advance(span);
    controller->external_set_state(state);
  }
};

TEST_F(Until, UNT_1_gives_the_first_state_that_satisfies_and_keeps_the_place_meanwhile) {
  put(a, {}, waits_for(0));
  put(a, {}, waits_for(2));
  put(a, "next");
  write_after(5ms, 1);
  write_after(5ms, 3);
  expect_log("0@0");
  expect_run("3@10, next@10");
}

TEST_F(Until, UNT_1_a_write_from_any_lane_wakes_every_waiter_in_order) {
  put(p, {}, waits_for(1));
  put(p, {}, waits_for(1));
  loop.advance(5ms);
  b.enqueue([](Ctx ctx) { ctx.emit(1); });
  expect_run("1@5, 1@5");
}

TEST_F(Until, UNT_2_a_state_that_has_passed_before_the_next_turn_is_not_seen) {
  put(a, {}, waits_for(1));
  write_after(5ms, 1);
  controller->external_set_state(0);
  write_after(5ms, 2);
  expect_run("2@10");
}

TEST_F(Until, UNT_3_the_wait_ends_with_a_cancellation_by_the_rules_or_by_close_even_in_join) {
  const auto ruled = put(a, {.keep_while = [](int state) { return state != 1; }}, waits_for(1));
  const auto joined = put(b, {}, [](Ctx ctx) -> Task<> { co_await ctx.join(reaches(ctx, 9)); });
  write_after(5ms, 1);
  loop.run(controller->close());
  expect_outcome(ruled, "Cancelled(rules: keep_while)");
  expect_outcome(joined, "Cancelled(closed)");
}

TEST_F(Until, UNT_3_an_error_of_the_predicate_reaches_the_body) {
  put(a, {}, [](Ctx ctx) -> Task<> {
    co_await ctx.until([](int state) { return state == 1 ? throw Boom() : false; });
  });
  write_after(5ms, 1);
  expect_run("uncaught boom");
}

TEST_F(Until, TMO_2_a_timeout_bounds_the_wait_and_the_rules_still_reach_into_it) {
  const Body bounded = [this](Ctx ctx) -> Task<> {
    const auto state = co_await with_timeout(10ms, reaches(ctx, 2));
    stamp(state ? to_string(*state) : "timeout");
  };
  put(a, {}, bounded);
  put(a, {}, bounded);
  const auto ruled = put(b, {.keep_while = [](int state) { return state == 0; }}, bounded);
  write_after(5ms, 1);
  write_after(10ms, 2);
  expect_run("timeout@10, 2@15");
  expect_outcome(ruled, "Cancelled(rules: keep_while)");
}

}  // namespace until_test
