// No queue, backlog or loop of ready waits holds up a timer or the host. Where a test spends real
// time, a slower machine only makes its bound easier to keep.

#include <coroutine>
#include <memory>
#include <vector>

#include "safety/fixture.hpp"

namespace fairness_test {

using namespace safety_fixture;

class Fairness : public SafetyTest {
 public:
  /// Runs `step` without end, and expects the host and a cancellation to get their turns.
  void expect_fair(Body step, Where where = Where::current()) {
    SCOPED_TRACE("line " + std::to_string(where.line()));
    int steps = 0;
    const auto job = device->enqueue([&](AnyPower ctx) -> Task<> {
      for (; steps < 100'000; ++steps) co_await step(ctx);
    });
    loop.poll();
    EXPECT_LE(steps, 1024);
    EXPECT_GT(steps, 100);
    job.cancel();
    loop.run();
    EXPECT_LE(steps, 1024);
  }
};

void work_for(Duration span) {
  for (const TimePoint end = Clock::now() + span; Clock::now() < end;) {
  }
}

Stream<int> zeros() {
  for (;;) co_yield 0;
}

TEST_F(Fairness, D_14_the_captures_of_a_large_group_are_dropped_a_batch_at_a_time) {
  constexpr long branches = 5000;
  const auto share = std::make_shared<int>();
  spawn(loop, [&](Ctx ctx) -> Task<> {
    std::vector<ChildJob<>> children;
    for (long made = 0; made < branches; ++made) children.push_back(ctx.child([share](Ctx) {}));
    co_await ctx.run_all(children);
  });
  loop.poll();
  EXPECT_GE(share.use_count(), branches - 1024);
  loop.run();
  EXPECT_EQ(share.use_count(), 1);
}

TEST_F(Fairness, D_14_every_wait_that_is_ready_at_once_counts_against_the_batch) {
  const auto done = start({}, [](Ctx) {});
  const Stream<int> stream = zeros();
  const Channel<int> channel;
  loop.run();
  expect_fair([&](Ctx) -> Task<> { co_await done; });
  expect_fair([&](Ctx) -> Task<> { co_await stream.next(); });
  expect_fair([&](Ctx) -> Task<> { co_await channel.send(1); });
  for (int count = 0; count < 5000; ++count) channel.send(1);
  expect_fair([&](Ctx) -> Task<> { co_await channel.receive(); });
  expect_fair([](Ctx) -> Task<> { co_await std::suspend_never(); });
  expect_fair([](Ctx ctx) -> Task<> { co_await ctx.join([] {}); });
  expect_fair([](Ctx ctx) -> Task<> { co_await ctx.run(ctx.child([](Ctx) {})); });
  expect_fair([&](Ctx) -> Task<> { co_await with_timeout(1s, channel.receive()); });
}

TEST_F(Fairness, D_14_a_reader_that_is_put_off_and_then_cancelled_loses_no_message) {
  const Channel<int> channel;
  for (int count = 0; count < 5000; ++count) channel.send(1);
  std::size_t read = 0;
  for (const bool is_timed : {false, true}) {
    const auto reader = spawn(loop, [&](Ctx) -> Task<> {
      for (;; ++read) {
        if (is_timed) co_await with_timeout(1s, channel.receive());
        if (!is_timed) co_await channel.receive();
      }
    });
    loop.poll();
    reader.cancel();
    loop.run();
    EXPECT_EQ(read + channel.size(), 5000U);
  }
}

TEST_F(Fairness, D_14_a_generator_that_is_always_ready_lets_the_host_in) {
  int events = 0;
  const auto job = each(loop, zeros(), [&](Ctx, int) { ++events; });
  EXPECT_TRUE(loop.poll());
  job.cancel();
  loop.run();
  EXPECT_LE(events, 2100);
}

TEST_F(Fairness, D_14_slow_work_ends_a_batch_by_time) {
  EventLoop real;
  const auto slow = solo::make<Device>(real);
  int ran = 0;
  const auto work = [&] { ++ran, work_for(1ms); };
  const auto expect_short_batch = [&] {
    ran = 0;
    real.poll();
    EXPECT_GT(ran, 0);
    EXPECT_LT(ran, 12);
    slow->cancel_all();
  };
  for (int count = 0; count < 100; ++count) slow->enqueue([&](AnyPower) { work(); });
  expect_short_batch();
  for (int count = 0; count < 100; ++count) slow->pool.enqueue([&](AnyPower) { work(); });
  expect_short_batch();
  real.run();

  for (int count = 0; count < 100; ++count) {
    spawn(real, {.timeout = 1ns}, [&](Ctx ctx) -> Task<> {
      ctx.on_cancel(work);
      co_await sleep(1h);
    });
  }
  expect_short_batch();
  real.run();
}

TEST_F(Fairness, D_14_slow_steps_after_many_quick_ones_overrun_by_one_stride_at_most) {
  EventLoop real;
  int slow_steps = 0;
  for (int count = 0; count < 200; ++count) real.post([] {});
  for (int count = 0; count < 200; ++count) real.post([&] { ++slow_steps, work_for(1ms); });
  real.poll();
  EXPECT_LE(slow_steps, 40);
}

TEST_F(Fairness, D_14_the_time_can_be_set_and_a_test_loop_only_counts) {
  int ran = 0;
  const auto post_slow_work = [&](Loop& to) {
    ran = 0;
    for (int count = 0; count < 20; ++count) to.post([&] { ++ran, work_for(500us); });
  };
  post_slow_work(loop);
  loop.poll();
  EXPECT_EQ(ran, 20);

  EventLoop real;
  real.set_batch_time(1h);
  post_slow_work(real);
  real.poll();
  EXPECT_EQ(ran, 20);
  EXPECT_THROW(real.set_batch_time(0ms), ArgumentError);
}

TEST_F(Fairness, D_14_a_cleanup_of_ready_waits_is_not_cut_short_by_the_loop_s_end) {
  auto own = std::make_unique<solo::testing::TestLoop>();
  int steps = 0;
  spawn(*own, [&](Ctx ctx) -> Task<> {
    ctx.on_dispose([&]() -> Task<> {
      for (; steps < 3000; ++steps) co_await std::suspend_never();
    });
    co_await sleep(1h);
  });
  own->poll();
  own = nullptr;
  EXPECT_EQ(steps, 3000);
}

// A search for each waiter that walked all the children would outlast the test's time limit.
TEST_F(Fairness, D_4_many_waiters_on_a_job_with_many_children_are_checked_in_linear_time) {
  constexpr int count = 40'000;
  const auto settings = start({}, sleeps(1ms));
  const auto other = solo::make<Device>(loop);
  for (const bool children_wait : {false, true}) {
    const Job<> load = other->enqueue([&](AnyPower ctx) {
      const Body child =
          children_wait ? Body([&](Ctx) { return value_of(settings.shared()); }) : sleeps(1s);
      ctx.start(ctx.child(sleeps(1s)));
      for (int index = 0; index < count; ++index) ctx.start(ctx.child(child));
    });
    const Job<> screen = device->enqueue([&](AnyPower ctx) -> Task<> {
      std::vector<ChildJob<>> rows;
      for (int index = 0; index < count; ++index) {
        rows.push_back(ctx.child([&](Ctx) { return value_of(load); }));
      }
      co_await ctx.run_all(rows);
    });
    // With something queued behind it, the search cannot be spared from the waiter's side.
    if (!children_wait) device->enqueue([](AnyPower) {});
    loop.run();
    expect_outcome(screen, "Done()");
  }
}

}  // namespace fairness_test
