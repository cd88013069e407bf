#include <array>
#include <ranges>
#include <vector>

#include "nursery/fixture.hpp"

namespace branches_test {

using namespace nursery_fixture;

using Branches = NurseryTest;

TEST_F(Branches, GRP_12_tasks_bodies_and_handles_mix_and_start_in_order) {
  root([&](Ctx ctx) -> Task<> {
    const int base = 10;
    const auto handle = ctx.child([&](Ctx) { return value(5ms, 1); });
    Task<int> named = value(1ms, 2);
    const auto [a, b, c, d, e] = co_await ctx.run_all(
        handle, named, [&](Ctx) -> Task<int> { co_return base + co_await value(2ms, 3); },
        [&] { return std::string("plain"); }, sleep(3ms));
    log(std::to_string(a + b + c) + " " + d + (named ? " kept" : " used up"));
  });
  expect_run("16 plain used up, root Done()");
}

TEST_F(Branches, GRP_12_a_task_that_fails_stops_the_others) {
  root([&](Ctx ctx) -> Task<> {
    co_await ctx.run_all(work(1h, "slow"), fail(1ms));
  }).ignore_failure();
  expect_run("~slow, root Failed(boom)");
}

TEST_F(Branches, GRP_12_a_race_gives_the_first_and_stops_the_rest) {
  root([&](Ctx ctx) -> Task<> {
    const int same = co_await ctx.race(value(5ms, 1), [&] { return value(2ms, 2); });
    const auto mixed = co_await ctx.race(work(1h, "slow"), value(1ms, 7));
    const int alone = co_await ctx.race(value(1ms, 3));
    log(std::to_string(same) + std::to_string(std::get<1>(mixed)) + std::to_string(alone));
  });
  expect_run("~slow, 273, root Done()");
}

TEST_F(Branches, GRP_12_ranges_of_tasks_are_used_up_and_ranges_of_bodies_are_copied) {
  root([&](Ctx ctx) -> Task<> {
    std::vector<Task<int>> tasks;
    for (const int n : {3, 1, 2}) tasks.push_back(value(n * 1ms, n));
    const std::vector<int> all = co_await ctx.run_all(tasks);
    EXPECT_EQ(all, (std::vector{3, 1, 2}));

    const std::array<Body, 2> bodies{sleeps(2ms), sleeps(1ms)};
    co_await ctx.run_all(bodies);
    const std::size_t winner = co_await ctx.race(bodies);

    auto made = all | std::views::transform([&](int n) { return value(n * 1ms, n * 10); });
    const int quickest = co_await ctx.race(made);
    log(std::to_string(winner) + " " + std::to_string(quickest));
  });
  expect_run("1 10, root Done()");
}

TEST_F(Branches, GRP_12_in_a_controllers_job_a_body_has_the_state) {
  const auto device = solo::make<Device>(loop);
  device->enqueue([&](ReadyCtx ctx) -> Task<> {
    const auto [before, after] = co_await ctx.run_all([](auto child) { return child.state()->n; },
                                                      [](ReadyCtx child) {
                                                        child.emit(Ready{4});
                                                        return child.state()->n;
                                                      });
    log(std::to_string(before) + std::to_string(after));
  });
  expect_run("04");
}

TEST_F(Branches, ERR_10_spawn_deferred_and_child_take_is_expected_error) {
  const auto only = [](std::string message) {
    return [message](const Failed& failure) { return failure.message() == message; };
  };
  spawn(loop, {.is_expected_error = only("spawned")}, fails(1ms, "spawned"));
  spawn(loop, {.is_expected_error = only("spawned")}, fails(2ms, "other"));
  start({.is_expected_error = only("parent's")}, [&](Ctx ctx) {
    ctx.start(ctx.child(fails(3ms, "parent's")));
    ctx.start(ctx.child({.is_expected_error = only("own")}, fails(4ms, "own")));
    ctx.start(ctx.child({.is_expected_error = only("own")}, fails(5ms, "parent's")));
  });
  expect_after(4ms, "uncaught other");
  expect_run("uncaught parent's");
}

}  // namespace branches_test
