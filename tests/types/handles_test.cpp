// Tasks and handles in the expressions that g++ 12 treats differently from other compilers.

#include <concepts>
#include <memory>
#include <string>

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace handles_test {

using namespace job_fixture;

class Handles : public JobTest {
 public:
  /// Runs a body that awaits a `?:` of handles. g++ 12 has then made both, and must say so.
  void expect_first_or_refusal(Body body) {
    try {
      loop.run(spawn(loop, std::move(body)));
    } catch (const StateError& error) {
      EXPECT_TRUE(SOLO_SPOT_BYTE_COPIES);
      EXPECT_NE(std::string(error.what()).find("both arms"), std::string::npos) << error.what();
    }
    loop.run();
  }

  bool yes = true;
};

TEST_F(Handles, a_conditional_of_tasks_inside_co_await_runs_one_and_destroys_it_once) {
  const auto counted = std::make_shared<int>();
  const auto task = [this](std::shared_ptr<int> /*held*/, const char* word) -> Task<> {
    co_await yield();
    log(word);
  };
  const auto never_awaits = [](const Task<>& /*unused*/) -> Task<> { co_return; };
  start({}, [&](Ctx ctx) -> Task<> {
    co_await (yes ? task(counted, "first") : task(counted, "wrong"));
    co_await (!yes ? task(counted, "wrong") : yes ? task(counted, "nested") : Task<>());
    co_await ctx.join(yes ? task(counted, "joined") : task(counted, "wrong"));
    co_await never_awaits(yes ? task(counted, "wrong") : task(counted, "wrong"));
  });
  expect_run("first, nested, joined");
  EXPECT_EQ(counted.use_count(), 1);
}

TEST_F(Handles, a_conditional_of_handles_inside_co_await_is_right_or_says_what_is_wrong) {
  const auto first = [](Ctx) { return 1; };
  const auto second = [](Ctx) { return 2; };
  const auto a = spawn(loop, first);
  const auto b = spawn(loop, second);
  const auto expect_first = [](int got) { EXPECT_EQ(got, 1); };

  expect_first_or_refusal([&](Ctx) -> Task<> { expect_first(co_await (yes ? a : b.shared())); });
  expect_first_or_refusal(
      [&](Ctx) -> Task<> { expect_first(co_await (yes ? a.value() : b.value())); });
  expect_first_or_refusal([&](Ctx ctx) -> Task<> {
    expect_first(co_await ctx.run(yes ? ctx.child(first) : ctx.child(second)));
  });
  expect_first_or_refusal([&](Ctx ctx) -> Task<> {
    expect_first(co_await (yes ? ctx.run(ctx.child(first)) : ctx.run(ctx.child(second))));
  });
  expect_first_or_refusal([&](Ctx ctx) -> Task<> {
    expect_first(co_await (yes ? ctx.race(ctx.child(first)) : ctx.race(ctx.child(second))));
  });
  expect_first_or_refusal(
      [&](Ctx) -> Task<> { expect_first(co_await (yes ? a.remote() : b.remote())); });
  EXPECT_EQ(loop.run(a) + loop.run(b), 3);
}

class Maker : public Controller<int> {
 public:
  using Controller::Controller;

  auto numbered(int number) {
    if (number == 0) return enqueue([](Context<>) { return 0; });
    if (number == 1) return enqueue([text = std::string("1")](Context<>) { return stoi(text); });
    return enqueue({.key = number}, [number](Context<>) { return number; });
  }
};

TEST_F(Handles, a_handle_has_one_type_however_its_job_was_made) {
  const auto maker = solo::make<Maker>(loop, 0);
  static_assert(std::same_as<decltype(maker->numbered(0)), SoloJob<int>>);

  struct Owner {
    Loop& loop;
    Job<int> job = spawn(loop, {.key = "member"}, [](Ctx) { return 4; });
  };
  const Owner owner{loop};
  const auto sum = spawn(loop, [&](Ctx) -> Task<int> {
    auto keyed = spawn(loop, {.key = "keyed"}, [](Ctx) { return 8; });
    static_assert(std::same_as<decltype(keyed), Job<int>>);
    int total = co_await std::move(keyed);
    total += co_await maker->numbered(1);
    total += co_await maker->numbered(2);
    total += co_await owner.job;
    co_return total;
  });
  EXPECT_EQ(loop.run(sum), 15);
}

}  // namespace handles_test
