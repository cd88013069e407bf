#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "job/fixture.hpp"

namespace remote_test {

using namespace job_fixture;

class Meter : public Controller<int> {
 public:
  Meter(Init init, Log& log) : Controller(init, 0), log_(log) {}

  Job<int> add(int amount, Duration delay) {
    return enqueue([=](Context<> ctx) -> Task<int> {
      co_await sleep(delay);
      if (amount < 0) throw Boom("negative");
      ctx.emit(*ctx.state() + amount);
      co_return *ctx.state();
    });
  }
  Job<std::unique_ptr<int>> box(std::unique_ptr<int> value) {
    return enqueue([value = std::move(value)](Context<>) mutable { return std::move(value); });
  }
  void reset(int value) { external_set_state(value); }

 private:
  void on_unanswered(const AnyJob& /*job*/, const Failed& failure) override {
    log_("unanswered " + failure.message());
  }
  Log& log_;
};

class Other : public Controller<int> {
 public:
  void ping() {}
};

template <class F>
void on_another_thread(F action) {
  std::jthread(std::move(action)).join();
}

class RemoteTest : public JobTest {
 public:
  Owned<Meter> meter = solo::make<Meter>(loop, log);
  Remote<Meter> remote = meter.remote();
};

// [calls]
TEST(Remote, D_10_another_thread_calls_waits_and_reads) {
  Log log;
  solo::EventLoop loop;
  auto meter = solo::make<Meter>(loop, log);

  std::jthread client([remote = meter.remote(), alive = solo::KeepAlive(loop)] {
    remote.call(&Meter::reset, 10);  // Writes a fact, and does not wait.
    solo::RemoteJob<int> job = remote.call(&Meter::add, 5, 1ms);
    EXPECT_EQ(job.get(), 15);
    EXPECT_EQ(*remote.current_state(), 15);
  });
  loop.run();  // Returns once the client has dropped `alive`.
}
// [/calls]

TEST_F(RemoteTest, D_10_any_other_call_from_another_thread_is_refused) {
  const auto job = meter->add(1, 1s);
  on_another_thread([&] {
    log_thrown([&] { meter->add(1, 0s); });
    log_thrown([&] { meter->current_state(); });
    log_thrown([&] { meter.remote(); });
    log_thrown([&] { job.cancel(); });
    log_thrown([&] { loop.poll(); });
  });
  expect_run("WrongThread, WrongThread, WrongThread, WrongThread, WrongThread");
  expect_outcome(job, "Done(1)");
}

TEST_F(RemoteTest, a_timed_wait_gives_up_and_a_cancel_arrives) {
  const auto job = remote.call(&Meter::add, 1, 1h);
  loop.advance(1s);
  on_another_thread([&] {
    EXPECT_FALSE(job.wait_for(1ms));
    job.cancel();
  });
  EXPECT_FALSE(job.is_finished());
  loop.run();
  EXPECT_EQ(to_string(*job.wait_for(0s)), "Cancelled(manual)");
}

TEST_F(RemoteTest, a_future_gets_the_value_the_error_or_the_cancellation) {
  auto value = remote.call(&Meter::add, 2, 1s).future();
  auto error = remote.call(&Meter::add, -1, 1s).future();
  const auto doomed = remote.call(&Meter::add, 1, 1s);
  doomed.cancel();
  expect_run("");
  EXPECT_EQ(value.get(), 2);
  EXPECT_THROW(error.get(), Boom);
  EXPECT_THROW(doomed.future().get(), Cancelled);
}

TEST_F(RemoteTest, blocking_on_the_loops_own_thread_is_an_error_until_the_job_has_ended) {
  const auto job = remote.call(&Meter::add, 1, 1s);
  log_thrown([&] { job.wait(); });
  log_thrown([&] { job.wait_for(1h); });
  expect_run("Deadlock, Deadlock");
  EXPECT_EQ(job.get(), 1);
}

TEST_F(RemoteTest, a_call_gives_a_plain_value_an_error_or_a_completion) {
  const auto value =
      remote.call([](Meter& target, int n) { return *target.current_state() + n; }, 3);
  const auto error = remote.call([](auto& /*target*/) { throw Boom(); });
  meter->add(1, 1s);
  const auto closed = remote.call(&Meter::close, CloseMode::drain);
  loop.advance(500ms);
  EXPECT_FALSE(closed.is_finished());
  loop.run();
  EXPECT_EQ(value.get(), 3);
  EXPECT_EQ(to_string(error.wait()), "Failed(boom)");
  EXPECT_TRUE(closed.wait().is_done());
}

TEST_F(RemoteTest, a_handle_from_the_base_class_checks_the_class_of_each_call) {
  const auto right = meter->remote().call(&Meter::add, 4, 0s);
  const auto wrong = meter->remote().call(&Other::ping);
  loop.run();
  EXPECT_EQ(right.get(), 4);
  EXPECT_THROW(wrong.get(), ArgumentError);
}

TEST_F(RemoteTest, F_13_a_move_only_result_is_taken_once) {
  const auto job = remote.call(&Meter::box, std::make_unique<int>(5));
  loop.run();
  EXPECT_EQ(*job.get(), 5);
  EXPECT_THROW(job.get(), StateError);
}

TEST_F(RemoteTest, F_10_a_failure_that_no_thread_reads_is_answered_for_once) {
  remote.call(&Meter::add, -1, 0s);
  expect_run("unanswered negative");

  auto handle = remote.call(&Meter::add, -1, 0s);
  expect_run("");
  on_another_thread([&] { handle = {}; });
  expect_run("unanswered negative");

  handle = remote.call(&Meter::add, -1, 0s);
  loop.run();
  EXPECT_TRUE(std::exchange(handle, {}).wait().is_failed());
  expect_run("");

  remote.call([](Meter&) { throw Boom(); });
  expect_run("uncaught boom");
}

TEST_F(RemoteTest, calls_after_the_owner_or_the_loop_has_gone_end_cancelled) {
  meter->reset(3);
  meter.reset();
  const auto late = remote.call(&Meter::add, 1, 0s);
  loop.run();
  EXPECT_EQ(to_string(late.wait()), "Cancelled(closed)");
  EXPECT_EQ(*remote.current_state(), 3);

  auto doomed = std::make_unique<EventLoop>();
  const auto survivor = solo::make<Meter>(*doomed, log);
  remote = survivor.remote();
  const auto running = remote.call(&Meter::add, 1, 1h);
  doomed->poll();
  const auto unread = remote.call(&Meter::add, 1, 0s);
  std::jthread waiter([&] { EXPECT_TRUE(running.wait().is_cancelled()); });
  doomed.reset();
  EXPECT_EQ(to_string(unread.wait()), "Cancelled(shutdown)");
  on_another_thread([&] {
    EXPECT_EQ(to_string(remote.call(&Meter::reset, 1).wait()), "Cancelled(shutdown)");
    remote = {};
  });
}

TEST(Remote, D_6_owners_go_on_some_threads_while_their_loop_goes_on_another) {
  struct Counting : Controller<int> {
    Counting(Init init, std::atomic<int>& deleted) : Controller(init, 1), deleted_(deleted) {}
    ~Counting() override { deleted_ += *current_state(); }
    std::atomic<int>& deleted_;
  };
  for (int round = 0; round < 200; ++round) {
    std::atomic<int> deleted = 0;
    auto loop = std::make_unique<EventLoop>();
    std::latch ready(3);
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 2; ++thread) {
      std::vector<Owned<Counting>> owners(25);
      for (auto& owner : owners) owner = solo::make<Counting>(*loop, deleted);
      threads.emplace_back([&, owners = std::move(owners)]() mutable {
        ready.arrive_and_wait();
        owners.clear();
      });
    }
    ready.arrive_and_wait();
    loop.reset();
    threads.clear();
    ASSERT_EQ(deleted, 50);
  }
}

TEST_F(RemoteTest, a_job_on_another_loop_awaits_it_and_stops_alone) {
  const auto target = meter->add(6, 1s).remote();
  solo::testing::TestLoop other;
  const auto body = [&](Ctx) -> Task<int> { co_return co_await target; };
  const auto patient = spawn(other, body);
  const auto impatient = spawn(other, body);
  other.run();
  impatient.cancel();
  other.run();
  expect_outcome(impatient, "Cancelled(manual)");
  expect_outcome(patient, "");
  loop.run();
  other.run();
  expect_outcome(patient, "Done(6)");
}

TEST_F(RemoteTest, an_unstarted_job_has_no_remote_handle) {
  EXPECT_THROW(make({}, sleeps(1s)).remote(), StateError);
}

}  // namespace remote_test
