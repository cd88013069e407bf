// The way of a value from `co_return` to whoever awaits it, and what a job lets go of at its end.

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "safety/fixture.hpp"

namespace returns_test {

using namespace safety_fixture;

class Returns : public SafetyTest {};

struct ThrowsAtItsEnd {
  // NOLINTNEXTLINE(bugprone-exception-escape): that is its purpose.
  ~ThrowsAtItsEnd() noexcept(false) { throw std::runtime_error("late"); }
};

Task<std::shared_ptr<int>> return_then_throw(std::shared_ptr<int> value) {
  const ThrowsAtItsEnd local;
  co_return std::move(value);
}

TEST_F(Returns, an_error_after_the_return_fails_the_job_and_frees_the_value) {
  const auto value = std::make_shared<int>();
  const auto job = spawn(loop, [&](Ctx) { return return_then_throw(value); });
  job.ignore_failure();
  loop.run();
  expect_outcome(job, "Failed(late)");
  EXPECT_EQ(value.use_count(), 1);
}

TEST_F(Returns, an_error_after_the_return_reaches_the_caller_once) {
  const auto value = std::make_shared<int>();
  const auto seven = []() -> Task<int> { co_return 7; };
  const auto job = spawn(loop, [&](Ctx) -> Task<int> {
    try {
      co_await return_then_throw(value);
    } catch (const std::runtime_error& error) {
      log(error.what());
    }
    log(std::to_string(value.use_count()));
    co_return co_await seven();
  });
  expect_run("late, 1");
  expect_outcome(job, "Done(7)");
}

TEST_F(Returns, the_parameters_of_a_task_go_before_its_caller_goes_on) {
  const auto take = [](Tracked /*parameter*/, bool fails) -> Task<> {
    co_await yield();
    if (fails) throw std::runtime_error("failed");
  };
  // One body with a loop would meet the fault of Clang's that docs/web.md describes.
  const auto call = [&](bool fails) -> Task<> {
    Task<> task = take(Tracked(log, "parameter"), fails);
    try {
      co_await task;
      log("returned");
    } catch (const std::runtime_error& error) {
      log(error.what());
    }
  };
  spawn(loop, [&](Ctx) -> Task<> {
    co_await call(false);
    co_await call(true);
  });
  expect_run("~parameter, returned, ~parameter, failed");
}

TEST_F(Returns, a_kept_handle_keeps_neither_the_captures_nor_the_rules) {
  const auto share = std::make_shared<int>();
  const auto body = [share](AnyPower) {};
  const auto plain = device->enqueue(body);
  const auto keyed = device->enqueue({.key = 1}, body);
  const auto ruled = device->enqueue({.keep_while = [share](const Power&) { return true; }}, body);
  const auto parent = device->enqueue([&](AnyPower ctx) -> Task<> {
    const auto branch = ctx.child(body);
    co_await ctx.run_all(branch);
    co_await yield();
    log(std::to_string(share.use_count()));
  });
  expect_run("2");
}

TEST_F(Returns, a_kept_handle_of_a_group_does_not_keep_its_events) {
  using Event = std::shared_ptr<int>;
  const auto event = std::make_shared<int>();
  const auto events = device->pool.collect<Event>([](AnyPower, const std::vector<Event>&) {});
  const auto job = events.add(event);
  loop.run();
  EXPECT_EQ(event.use_count(), 1);
}

TEST_F(Returns, a_cancellation_that_many_children_share_goes_with_the_last_of_them) {
  struct Sharing : CancelReason {
    explicit Sharing(std::shared_ptr<int> held) : share(std::move(held)) {}
    std::string name() const override { return "sharing"; }
    std::shared_ptr<int> share;
  };
  const auto share = std::make_shared<int>();
  for (int children = 1; children <= 9; ++children) {
    AnyJob parent = spawn(loop, [&](Ctx ctx) {
      for (int child = 0; child < children; ++child) ctx.start(make({}, sleeps(1s)));
    });
    loop.advance(0ms);
    parent.cancel(Sharing(share));
    loop.run();
    parent = {};
    EXPECT_EQ(share.use_count(), 1) << children;
  }
}

}  // namespace returns_test
