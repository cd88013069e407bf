// Jobs awaited from a coroutine that knows nothing of solo, or of any executor.
#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <solo/testing.hpp>
#include <string>
#include <thread>

#include "adopting/counter.hpp"
#include "adopting/eager.hpp"
#include "support/log.hpp"

namespace adopting {
namespace {

using solo::JobContext;
using solo::Task;
using support::Log;

template <class Awaitable>
Eager report(Log& log, Awaitable awaited) {
  const auto home = std::this_thread::get_id();
  try {
    using Result = decltype(awaited.operator co_await().await_resume());
    if constexpr (std::is_void_v<Result>) {
      co_await awaited;
      log("ended");
    } else {
      const Result result = co_await awaited;
      log(testing::PrintToString(result));
    }
  } catch (...) {
    log("threw " + support::caught());
  }
  EXPECT_EQ(std::this_thread::get_id(), home);
}

class Guests : public testing::Test {
 public:
  Guests() {
    loop->on_uncaught([this](const solo::Failed& error) { log("uncaught " + error.message()); });
  }
  void TearDown() override { EXPECT_EQ(log.take(), ""); }
  std::string run() {
    loop->run();
    return log.take();
  }

  Log log;
  std::optional<solo::testing::TestLoop> loop{std::in_place};
  solo::Owned<Counter> counter = solo::make<Counter>(*loop);
};

TEST_F(Guests, ADO_1_a_wait_gives_what_it_gives_in_a_task) {
  const auto cancelled = counter->add(1, 1ms);
  const Eager waits[] = {report(log, counter->add(2, 1ms)),
                         report(log, counter->add(3, 1ms).value()),
                         report(log, counter->add(-1, 1ms)),
                         report(log, counter->add(-1, 1ms).done()),
                         report(log, cancelled),
                         report(log, cancelled.cancel()),
                         report(log, counter->close(solo::CloseMode::drain))};
  EXPECT_EQ(run(), "ended, threw Cancelled(manual), 2, 5, threw boom, Failed(boom), ended");
}

TEST_F(Guests, ADO_1_a_value_that_cannot_be_copied_is_taken_once) {
  const auto job = solo::spawn(*loop, [](JobContext) -> Task<std::unique_ptr<int>> {
    co_await solo::sleep(1ms);
    co_return std::make_unique<int>(7);
  });
  const auto take = [&]() -> Eager {
    const std::unique_ptr<int> value = co_await job;
    log(std::to_string(*value));
  };
  const Eager first = take();
  const Eager second = report(log, job);
  EXPECT_EQ(run(), "7, threw StateError");
}

TEST_F(Guests, ADO_1_a_handle_that_cannot_be_awaited_here_says_so) {
  const auto job = counter->add(1, 1ms);
  std::jthread([&] {
    const auto wait = [&]() -> Eager {
      try {
        co_await job;
      } catch (...) {
        log(support::caught());
      }
    };
    wait();
  }).join();
  report(log, solo::Job<int>());
  report(log, solo::RemoteJob<int>());
  report(log, solo::deferred([](JobContext) {}));
  EXPECT_EQ(run(), "WrongThread, threw StateError, threw StateError, threw StateError");
}

TEST_F(Guests, ADO_2_the_coroutine_goes_on_after_the_step_that_ended_the_job) {
  const auto job = counter->add(1, 1h);
  loop->poll();
  const auto queued = counter->add(2, 1h);
  const auto wait = [&]() -> Eager {
    co_await queued.done();
    log("resumed");
    counter.reset();
  };
  const Eager waiting = wait();
  queued.when_finished(log.note("listener"));
  queued.cancel();
  log("cancel has returned");
  EXPECT_EQ(run(), "listener, cancel has returned, resumed");
  EXPECT_EQ(job.outcome_text(), "Cancelled(closed)");
}

TEST_F(Guests, ADO_2_what_the_coroutine_lets_out_is_uncaught) {
  const auto wait = [&]() -> Eager { co_await counter->add(-1, 1ms); };
  const Eager waiting = wait();
  EXPECT_EQ(run(), "uncaught boom");
}

TEST_F(Guests, ADO_4_a_destroyed_coroutine_leaves_the_job_running_and_unobserved) {
  const auto job = counter->add(1, 1ms);
  report(log, job);
  report(log, counter->add(-1, 1ms));
  report(log, counter->add(-1, 1ms).done());
  EXPECT_EQ(run(), "uncaught boom, uncaught boom");
  EXPECT_EQ(job.outcome_text(), "Done(1)");
}

TEST_F(Guests, ADO_4_it_may_be_destroyed_between_the_end_of_the_job_and_its_own_turn) {
  const auto job = counter->add(-1, 1ms);
  Eager waiting = report(log, job);
  job.when_finished([&] { loop->post([&] { waiting.destroy(); }); });
  EXPECT_EQ(run(), "uncaught boom");
}

TEST_F(Guests, ADO_5_the_end_of_the_loop_unwinds_every_wait) {
  const auto running = counter->add(1, 1h);
  loop->poll();
  std::optional<Eager> never_started;
  loop->run(solo::spawn(*loop, [&](JobContext) {
    never_started.emplace(report(log, solo::deferred([](JobContext) {})));
  }));
  const auto ended = counter->add(1, 1h);
  const Eager waits[] = {report(log, running), report(log, running.done()),
                         report(log, ended.done()), report(log, running.remote().resume_on(*loop))};
  ended.cancel();
  loop.reset();
  const std::string shutdown = "threw Cancelled(shutdown)";
  EXPECT_EQ(log.take(),
            shutdown + ", " + shutdown + ", " + shutdown + ", " + shutdown + ", " + shutdown);
}

TEST_F(Guests, ADO_5_a_failure_that_the_end_of_the_loop_cuts_off_is_answered_for) {
  std::optional<Eager> waiting;
  const auto job = solo::spawn(*loop, [](JobContext ctx) -> Task<> {
    ctx.start(ctx.child([](JobContext) -> Task<> { co_await solo::sleep(1h); }));
    co_await solo::yield();
    throw support::Boom();
  });
  waiting.emplace(report(log, job));
  loop->advance(1ms);
  loop.reset();
  const std::string events = log.take();
  EXPECT_TRUE(events == "threw Cancelled(shutdown), uncaught boom" ||
              events == "uncaught boom, threw Cancelled(shutdown)")
      << events;
}

TEST_F(Guests, ADO_7_a_task_still_stops_at_its_wait_for_a_job) {
  const auto job = counter->add(1, 1h);
  const auto waiter = solo::spawn(*loop, [&](JobContext) -> Task<> { co_await job; });
  const auto remote_waiter = solo::spawn(*loop, [&](JobContext) -> Task<> {
    const auto remote = job.remote();
    co_await remote;
  });
  loop->advance(1ms);
  waiter.cancel();
  remote_waiter.cancel();
  loop->advance(1ms);
  EXPECT_TRUE(waiter.is_finished() && remote_waiter.is_finished() && job.is_running());
}

TEST(RemoteGuests, ADO_3_with_no_way_back_the_wait_throws_even_if_the_job_has_ended) {
  Log log;
  const Worker worker;
  const auto job = worker.add(1);
  job.wait();
  report(log, job);
  report(log, worker.add(1, 1h));
  EXPECT_EQ(log.take(), "threw WrongThread, threw WrongThread");
}

TEST(RemoteGuests, ADO_3_a_loop_is_the_way_back_and_runs_until_then) {
  Log log;
  const Worker worker;
  solo::EventLoop loop;
  // [resume_on_loop]
  const auto count = [&]() -> Eager {
    co_await worker.add(1, 1ms).resume_on(loop);
    // The loop has resumed this coroutine, and so is the way back from here on.
    const int total = co_await worker.add(2, 1ms);
    log(std::to_string(total));
  };
  const Eager counting = count();
  loop.run();
  // [/resume_on_loop]
  EXPECT_TRUE(counting.is_done());

  const auto ended = worker.add(0);
  ended.wait();
  const Eager late = report(log, ended.resume_on(loop));
  log("suspended");
  loop.run();
  std::jthread([&] { report(log, worker.add(1).resume_on(loop)); }).join();
  EXPECT_EQ(log.take(), "3, suspended, 3, threw WrongThread");
}

/// Another library's executor.
class Queue {
 public:
  void post(solo::Callback<void()> work) {
    const std::lock_guard lock(mutex_);
    work_.push_back(std::move(work));
    has_work_.notify_one();
  }
  void run_one() {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return !work_.empty(); });
    const auto work = std::move(work_.front());
    work_.pop_front();
    lock.unlock();
    work();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<solo::Callback<void()>> work_;
};

// [resume_on_post]
Eager count_on(Queue& queue, solo::RemoteJob<int> job, int& total) {
  const auto post = [&queue](solo::Callback<void()> go_on) { queue.post(std::move(go_on)); };
  total = co_await job.resume_on(post);
}
// [/resume_on_post]

TEST(RemoteGuests, ADO_3_a_function_is_the_way_back_to_any_executor) {
  const Worker worker;
  Queue queue;
  for (int round = 1; round <= 2000; ++round) {
    int total = 0;
    const Eager counting = count_on(queue, worker.add(1), total);
    if (!counting.is_done()) queue.run_one();
    ASSERT_EQ(total, round);
  }
  EXPECT_THROW(worker.add(1).resume_on(std::function<void(solo::Callback<void()>)>()),
               solo::ArgumentError);
}

TEST_F(Guests, ADO_3_the_function_is_called_between_steps_and_may_resume_at_once) {
  const auto at_once = [](const solo::Callback<void()>& go_on) { go_on(); };
  const auto job = counter->add(1, 1h);
  const Eager waiting = report(log, job.remote().resume_on(at_once));
  job.cancel();
  log("cancel has returned");
  EXPECT_EQ(run(), "cancel has returned, threw Cancelled(manual)");

  const auto undelivered = counter.remote().call(&Counter::add, 1, 1ms);
  const Eager waiting_at_the_end = report(log, undelivered.resume_on(at_once));
  loop.reset();
  EXPECT_EQ(log.take(), "threw Cancelled(shutdown)");
}

TEST(RemoteGuests, ADO_4_destroying_the_coroutine_and_its_executor_races_the_end_of_the_job) {
  const Worker worker;
  Log log;
  for (int round = 0; round < 2000; ++round) {
    int total = 0;
    const auto queue = std::make_unique<Queue>();
    solo::EventLoop loop;
    const auto job = worker.add(1);
    const Eager by_function = count_on(*queue, job, total);
    const Eager by_loop = report(log, job.resume_on(loop));
    if (round % 3 == 0) std::this_thread::yield();
    if (round % 5 == 0) job.wait();
  }
  EXPECT_EQ(worker.add(0).get(), 2000);
}

}  // namespace
}  // namespace adopting
