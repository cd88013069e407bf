// Programs that have both Boost.Cobalt and solo.
#ifdef SOLO_TEST_COBALT  // tools that read every file get no further without a recent Boost

#include <gtest/gtest.h>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/cobalt/join.hpp>
#include <boost/cobalt/op.hpp>
#include <boost/cobalt/promise.hpp>
#include <boost/cobalt/race.hpp>
#include <boost/cobalt/run.hpp>
#include <boost/cobalt/spawn.hpp>
#include <boost/cobalt/task.hpp>
#include <boost/cobalt/this_thread.hpp>
#include <solo/asio.hpp>
#include <thread>

#include "adopting/counter.hpp"
#include "support/log.hpp"
#include "support/tracked.hpp"

namespace adopting {
namespace {

namespace asio = boost::asio;
namespace cobalt = boost::cobalt;
using support::Log;

cobalt::task<void> pause(solo::Duration delay) {
  asio::steady_timer timer(co_await cobalt::this_coro::executor, delay);
  co_await timer.async_wait(cobalt::use_op);
}

// [cobalt_awaits]
cobalt::task<int> count() {
  solo::AsioLoop loop(co_await cobalt::this_coro::executor);
  const auto counter = solo::make<Counter>(loop);
  const auto [first, second] = co_await cobalt::join(counter->add(1, 1ms), counter->add(2, 1ms));
  co_return first + second + co_await counter->add(3, 1ms);
}
// [/cobalt_awaits]

TEST(WithCobalt, ADO_2_a_task_awaits_jobs_and_may_own_the_loop) {
  EXPECT_EQ(cobalt::run(count()), 1 + 3 + 6);
}

TEST(WithCobalt, ADO_6_a_race_ends_the_wait_and_leaves_the_job_running_and_unobserved) {
  Log log;
  const auto program = [&]() -> cobalt::task<void> {
    solo::AsioLoop loop(co_await cobalt::this_coro::executor);
    loop.on_uncaught([&](const solo::Failed& error) { log("uncaught " + error.message()); });
    solo::Event is_released;
    auto job = solo::spawn(loop, [&](solo::JobContext) -> solo::Task<> {
      co_await is_released.wait();
      throw support::Boom();
    });
    const std::size_t winner = co_await cobalt::race(job, pause(1ms));
    log(std::to_string(winner) + (job.is_running() ? " while it runs" : ""));
    is_released.set();
    while (!loop.is_idle()) co_await pause(1ms);

    const auto counter = solo::make<Counter>(loop);
    const auto result = co_await cobalt::race(counter->add(5, 1ms), pause(1h));
    log(std::to_string(get<0>(result)));
    try {
      co_await counter->add(-1, 1ms);
    } catch (const support::Boom&) {
      log("caught");
    }
  };
  cobalt::run(program());
  EXPECT_EQ(log.take(), "1 while it runs, uncaught boom, 5, caught");
}

template <class Awaitable>
cobalt::task<void> wait_with_local(Log& log, Awaitable awaited) {
  const support::Tracked local(log, "local");
  try {
    co_await awaited;
    log("went on");
  } catch (const boost::system::system_error& error) {
    log(error.code() == asio::error::operation_aborted ? "aborted" : error.what());
  } catch (...) {
    log(support::caught());
  }
}

TEST(WithCobalt, ADO_6_cancelling_a_task_races_the_end_of_a_remote_job) {
  Log log;
  const Worker worker;
  asio::io_context context;
  for (int round = 0; round <= 2000; ++round) {
    const bool is_endless = round == 2000;
    asio::cancellation_signal stop;
    cobalt::spawn(context, wait_with_local(log, worker.add(1, is_endless ? 1h : 0h)),
                  asio::bind_cancellation_slot(stop.slot(), asio::detached));
    context.restart();
    context.poll();
    if (round % 3 == 0) std::this_thread::yield();
    stop.emit(asio::cancellation_type::terminal);
    context.restart();
    context.run();
    const std::string events = log.take();
    ASSERT_TRUE(events == "aborted, ~local" || (!is_endless && events == "went on, ~local"))
        << events;
  }
}

TEST(WithCobalt, ADO_3_a_remote_job_resumes_each_task_on_its_executor) {
  const Worker worker;
  const auto program = [&]() -> cobalt::task<int> {
    const auto home = std::this_thread::get_id();
    int at_home = 0;
    for (int round = 0; round < 2000; ++round) {
      co_await worker.add(1, round == 0 ? 1ms : 0ms);
      if (std::this_thread::get_id() == home) ++at_home;
    }
    co_return at_home;
  };
  std::jthread other([&] { EXPECT_EQ(cobalt::run(program()), 2000); });
  EXPECT_EQ(cobalt::run(program()), 2000);
}

TEST(WithCobalt, ADO_5_the_end_of_the_context_unwinds_a_task) {
  Log log;
  const Worker worker;
  {
    asio::io_context context;
    cobalt::spawn(context, wait_with_local(log, worker.add(1, 1h)), asio::detached);
    context.poll();
  }
  EXPECT_EQ(log.take(), "Cancelled(shutdown), ~local");
}

TEST(WithCobalt, ADO_5_a_task_outlives_the_loop_of_its_job) {
  Log log;
  asio::io_context context;
  {
    solo::AsioLoop loop(context);
    const auto counter = solo::make<Counter>(loop);
    cobalt::spawn(context, wait_with_local(log, counter->add(1, 1h)), asio::detached);
    context.poll();
  }
  context.run();
  EXPECT_EQ(log.take(), "Cancelled(closed), ~local");
}

cobalt::task<int> read_sensor(solo::Duration delay) {
  co_await pause(delay);
  co_return 20;
}

TEST(WithCobalt, a_job_awaits_a_task_and_cancels_one_that_it_spawned) {
  asio::io_context context;
  // [cobalt_awaited]
  cobalt::this_thread::set_executor(context.get_executor());
  solo::AsioLoop loop(context);
  int degrees = 0;
  const auto body = [&](solo::JobContext) -> solo::Task<> {
    degrees = co_await read_sensor(1ms);                                         // Runs to its end.
    degrees = co_await cobalt::spawn(context, read_sensor(1h), solo::use_task);  // Can be stopped.
  };
  const auto job = solo::spawn(loop, body);
  // [/cobalt_awaited]
  while (degrees == 0) context.run_one();
  context.poll();
  job.cancel();
  context.run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(degrees, 20);
  cobalt::this_thread::set_executor(asio::system_executor());
}

}  // namespace
}  // namespace adopting

#endif
