#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#include "job/fixture.hpp"

#include "support/countdown.hpp"

namespace offload_test {

using namespace job_fixture;

void block_until_stopped(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::sleep_for(100us);
}

class OffloadTest : public JobTest {
 public:
  /// Gives the loop a pool that only keeps its work.
  void hold_work() {
    loop.set_blocking_pool([this](Callback<void()> work) { held.push_back(std::move(work)); });
  }
  std::vector<Callback<void()>> held;
  support::Countdown begun{1};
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
      begun.arrive();
      block_until_stopped(stop);
      log("work used " + local.name());
      throw Boom("late");
    });
    log("went on");
  }));
  begun.take();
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
      begun.arrive();
      log(thrown_by([&] { other.wait(); }));
    });
  });
  doomed->poll();
  begun.take();
  doomed.reset();
  expect_log("Cancelled(body: the job that offloaded this has stopped), ~local");
}

TEST_F(OffloadTest, THR_7_every_blocking_call_in_the_work_heeds_the_jobs_cancellation) {
  const auto endless = start({}, sleeps(1h));
  const Channel<int> full(1);
  const auto sender = full.remote(loop);
  sender.send(0);
  const std::vector<std::function<void()>> calls{
      [other = endless.remote()] { other.get(); },
      [other = endless.remote()] { other.wait_for(1h); },
      [other = endless.remote()] { other.future().get(); },
      [&] { sender.send(1); },
      [] { EventLoop().run(sleep(1h)); },
  };
  for (const auto& call : calls) {
    const auto job = start({}, [&](Ctx) { return offload([&] { begun.arrive(), call(); }); });
    begun.take();
    job.cancel();
    loop.run(job.done());
    expect_outcome(job, "Cancelled(manual)");
  }
  expect_log("");
}

TEST_F(OffloadTest, THR_8_virtual_time_goes_on_while_the_work_is_blocked_on_the_loop) {
  const auto slow = start({}, sleeps(1h)).remote();
  const auto waiting = start({}, [&](Ctx) { return offload([&] { slow.get(); }); });
  loop.run(waiting);
  EXPECT_EQ(loop.elapsed(), 1h);

  const auto endless = start({}, sleeps(100h)).remote();
  const auto limited = start({.timeout = 1h}, [&](Ctx) { return offload([&] { endless.get(); }); });
  loop.run(limited.done());
  EXPECT_EQ(loop.elapsed(), 2h);
  expect_outcome(limited, "Cancelled(timeout)");
}

TEST(Offload, THR_7_with_timeout_reaches_blocked_work_and_no_error_comes_of_it) {
  EventLoop loop;
  loop.on_uncaught([](const Failed& failure) { ADD_FAILURE() << failure.message(); });
  const auto endless = spawn(loop, [](Ctx) -> Task<> { co_await sleep(1h); }).remote();
  EXPECT_FALSE(loop.run(with_timeout(20ms, offload([&] { return endless.get(), 1; }))));
}

/// Offloads `count` calls that block on a job, which then needs the pool itself.
[[maybe_unused]] Outcome<void> offload_behind_blocked_work(std::size_t count) {
  EventLoop loop;
  std::atomic<std::size_t> entered = 0;
  const auto needed = spawn(loop, [&](Ctx) -> Task<> {
    while (entered < count) co_await sleep(1ms);
    co_await offload([] {});
  });
  const auto remote = needed.remote();
  for (std::size_t i = 0; i < count; ++i) {
    spawn(loop, [&](Ctx) { return offload([&] { ++entered, remote.wait(); }); });
  }
  loop.run();
  return remote.wait();
}

// Under Emscripten each of these threads would be a whole JavaScript engine.
#ifndef __EMSCRIPTEN__
constexpr std::size_t most_threads = sizeof(void*) >= 8 ? 512 : 128;

TEST(Offload, THR_9_work_that_is_blocked_in_solo_does_not_starve_the_default_pool) {
  EXPECT_TRUE(offload_behind_blocked_work(most_threads - 1).is_done());
}

TEST(Offload, THR_9_a_default_pool_that_is_jammed_at_its_limit_fails_the_work_behind) {
  EXPECT_THROW(offload_behind_blocked_work(most_threads).value(), SourceLost);
}
#endif

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
TEST(Offload, THR_9_works_in_a_forked_child) {
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "the thread sanitizer refuses new threads in the child of a threaded process";
#endif
#endif
  if (std::getenv("SOLO_TESTS_IN_QEMU") != nullptr) {
    GTEST_SKIP() << "QEMU fails an assertion of its own when a forked child starts a thread";
  }
  const auto work = [] { return EventLoop().run(offload([] { return 5; })); };
  work();
  const pid_t child = ::fork();
  if (child == 0) ::alarm(20), ::_exit(work());
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 5) << status;
}
#endif

}  // namespace offload_test
