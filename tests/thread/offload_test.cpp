#include <atomic>
#include <semaphore>
#include <thread>
#include <vector>

#include "job/fixture.hpp"

namespace offload_test {

using namespace job_fixture;

void block_until_stopped(const std::stop_token& stop) {
  std::binary_semaphore stopped(0);
  const std::stop_callback release(stop, [&] { stopped.release(); });
  stopped.acquire();
}

class OffloadTest : public JobTest {
 public:
  /// Gives the loop a pool that only keeps its work.
  void hold_work() {
    loop.set_blocking_pool([this](Callback<void()> work) { held.push_back(std::move(work)); });
  }
  std::vector<Callback<void()>> held;
  std::binary_semaphore begun{0};
};

TEST_F(OffloadTest, gives_the_value_or_the_error_and_virtual_time_stands_still) {
  // [offload]
  auto job = solo::spawn(loop, [](solo::JobContext ctx) -> solo::Task<int> {
    std::vector<int> numbers(1000, 2);
    co_return co_await ctx.offload([&](const std::stop_token& stop) {
      int sum = 0;
      for (const int number : numbers) {
        if (stop.stop_requested()) break;
        sum += number;
      }
      return sum;
    });
  });
  // [/offload]
  EXPECT_EQ(loop.run(job), 2000);

  const auto failing = start({.timeout = 1ns}, [](Ctx) { return offload([] { throw Boom(); }); });
  EXPECT_THROW(loop.run(failing), Boom);
  EXPECT_EQ(loop.elapsed(), 0s);
}

TEST_F(OffloadTest, cancelling_stops_the_token_and_waits_for_the_work) {
  const auto job = watch(start({.key = "job"}, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.offload([&](const std::stop_token& stop) {
      begun.release();
      block_until_stopped(stop);
      log("work used " + local.name());
      throw Boom("late");
    });
    log("went on");
  }));
  begun.acquire();
  job.cancel();
  expect_run("work used local, ~local, job Cancelled(manual), uncaught late");
}

TEST_F(OffloadTest, work_that_has_not_begun_is_withdrawn) {
  hold_work();
  const auto job = start({}, [&](Ctx) { return offload([&] { log("ran"); }); });
  job.cancel();
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
  ASSERT_EQ(held.size(), 1U);
  held[0]();
}

TEST_F(OffloadTest, a_pool_that_drops_or_refuses_the_work_fails_the_wait) {
  hold_work();
  const auto body = [&](Ctx) { return attempt(offload([] {})); };
  start({}, body);
  held.clear();
  expect_run("caught the pool dropped offloaded work");
  loop.set_blocking_pool([](const Callback<void()>&) { throw Boom("full"); });
  start({}, body);
  expect_run("caught full");
}

TEST_F(OffloadTest, works_in_cleanup) {
  const auto job = start({}, [&](Ctx ctx) {
    ctx.on_dispose([this, ctx] { return ctx.offload([this] { log("cleaned"); }); });
  });
  job.cancel();
  expect_run("cleaned");
}

TEST_F(OffloadTest, F_3_the_loops_destructor_waits_for_work_even_if_that_blocks_on_the_loop) {
  auto doomed = std::make_unique<EventLoop>();
  doomed->on_uncaught([](const Failed&) {});
  const auto other = spawn(*doomed, stubborn("other"), sleeps(1h)).remote();
  spawn(*doomed, [&](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.offload([&] {
      begun.release();
      log(thrown_by([&] { other.wait(); }));
    });
  });
  doomed->poll();
  begun.acquire();
  doomed.reset();
  expect_log("StateError, ~local");
}

}  // namespace offload_test
