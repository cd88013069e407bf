#include <string>
#include <variant>
#include <vector>

#include "job/fixture.hpp"

namespace race_test {

using namespace job_fixture;

class Race : public JobTest {
 public:
  /// Acquires a value in `span`, and returns it after `extra` more.
  DeferredJob<Tracked> getter(JobOptions options, const char* name, Duration span,
                              Duration extra = 0ms) {
    return make(std::move(options), [=, this](Ctx ctx) -> Task<Tracked> {
      Tracked& value = co_await ctx.join(acquire(span, name), discard(release(5ms)));
      co_await sleep(extra);
      co_return std::move(value);
    });
  }
  Job<> race_for_value(ChildJob<Tracked> a, ChildJob<Tracked> b) {
    return start({}, [=, this](Ctx ctx) -> Task<> {
      const Tracked won = co_await ctx.race(a, b);
      log("won " + won.name());
    });
  }
  Job<> race(std::vector<ChildJob<>> branches) {
    return start({}, [=, this](Ctx ctx) -> Task<> {
      try {
        const std::size_t winner = co_await ctx.race(branches);
        log("won " + std::to_string(winner));
      } catch (...) {
        log("caught " + caught());
      }
    });
  }
};

TEST_F(Race, RAC_1_the_first_to_end_wins_and_the_others_are_cancelled) {
  race({watch(make({.key = "a"}, sleeps(30ms))), watch(make({.key = "b"}, sleeps(10ms))),
        watch(make({.key = "c"}, sleeps(20ms)))});
  expect_run("a Cancelled(sibling), c Cancelled(sibling), won 1, b Done()");
  EXPECT_EQ(loop.elapsed(), 10ms);
}

TEST_F(Race, RAC_1_children_of_different_types_give_a_variant_by_position) {
  const auto job = start({}, [](Ctx ctx) -> Task<std::variant<std::monostate, int, int>> {
    const auto slow = make({}, sleeps(1s));
    const auto first = make({}, [](Ctx) { return 1; });
    const auto second = make({}, [](Ctx) { return 2; });
    co_return co_await ctx.race(slow, first, second);
  });
  EXPECT_EQ(std::get<1>(loop.run(job)), 1);
}

TEST_F(Race, RAC_1_one_child_is_enough_and_none_or_a_repeat_is_an_argument_error) {
  const auto twice = make({}, sleeps(1ms));
  race({});
  race({twice, twice});
  race({twice});
  expect_run("caught ArgumentError, caught ArgumentError, won 0");
}

TEST_F(Race, RAC_2_a_loser_that_ends_in_the_same_instant_releases_its_value_before_the_delivery) {
  race_for_value(getter({}, "a", 10ms), getter({}, "b", 10ms));
  expect_after(14ms, "");
  expect_run("release b, ~b, won a, ~a");
}

TEST_F(Race, RAC_2_a_loser_that_refuses_is_awaited_and_its_failure_answered) {
  race({make({}, sleeps(10ms)), make(stubborn("b"), fails(20ms))});
  expect_after(19ms, "");
  expect_run("uncaught boom, won 0");
}

TEST_F(Race, RAC_3_a_failure_or_a_cancellation_that_comes_first_is_thrown) {
  race({make({}, fails(10ms, "first")), make(stubborn("b"), fails(20ms, "second"))});
  expect_run("uncaught second, caught first");
  race({make({.timeout = 5ms}, sleeps(1s)), make(stubborn("b"), fails(20ms))});
  expect_run("uncaught boom, caught Cancelled(timeout)");
}

TEST_F(Race, RAC_3_a_value_beats_a_later_branch_that_fails_without_waiting) {
  const auto failing = make({}, [](Ctx) { throw Boom(); });
  failing.ignore_failure();
  race({make({}, [](Ctx) {}), failing});
  expect_run("won 0");
}

TEST_F(Race, RAC_4_a_parent_cancelled_while_the_losers_end_releases_the_winning_value) {
  const auto parent = race_for_value(getter({}, "a", 10ms), getter({}, "b", 5ms, 1s));
  expect_after(12ms, "");
  parent.cancel();
  expect_run("release b, ~b, release a, ~a");
  expect_outcome(parent, "Cancelled(manual)");
}

TEST_F(Race, RAC_4_a_parent_cancelled_before_the_decision_stops_after_all_branches) {
  const auto parent = watch(
      race({watch(make({.key = "a"}, sleeps(1s))), watch(make(stubborn("b"), sleeps(20ms)))}));
  parent.cancel();
  expect_run("a Cancelled(parent), b Done(),  Cancelled(manual)");
}

TEST_F(Race, RAC_5_a_branch_cannot_await_a_sibling_that_has_won_or_may_yet) {
  const auto quick = make({}, sleeps(10ms));
  race({quick, make(stubborn("a"), [&](Ctx) -> Task<> {
          co_await attempt(value_of(quick));
          co_await sleep(20ms);
        })});
  expect_run("caught Deadlock, won 0");

  const auto winner = make({}, sleeps(10ms));
  race({winner, make(stubborn("b"), [&](Ctx) -> Task<> {
          co_await sleep(20ms);
          co_await attempt(value_of(winner));
        })});
  expect_run("caught Deadlock, won 0");
}

}  // namespace race_test
