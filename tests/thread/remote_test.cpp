#include <atomic>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "job/fixture.hpp"

#include "support/countdown.hpp"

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
  Job<std::string> echo(std::string_view text) {
    return enqueue([text](Context<>) -> Task<std::string> {
      co_await sleep(1s);
      co_return std::string(text);
    });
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
    support::Countdown ready(3);
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 2; ++thread) {
      std::vector<Owned<Counting>> owners(25);
      for (auto& owner : owners) owner = solo::make<Counting>(*loop, deleted);
      threads.emplace_back([&, owners = std::move(owners)]() mutable {
        ready.arrive();
        ready.wait();
        owners.clear();
      });
    }
    ready.arrive();
    ready.wait();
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

/// A loop that a test destroys, with a job on it that has failed.
class RemoteAfterLoop : public JobTest {
 public:
  RemoteAfterLoop() {
    doomed->on_uncaught([this](const Failed& failure) { log("handler " + failure.message()); });
    ::testing::internal::CaptureStderr();
  }
  /// Destroys the loop, does `then`, drops the handles, and counts the errors that were printed.
  int printed_after(const Callback<void()>& then) {
    doomed.reset();
    then();
    handles.clear();
    const std::string text = ::testing::internal::GetCapturedStderr();
    int count = 0;
    for (auto at = text.find("uncaught"); at != text.npos; at = text.find("uncaught", at + 1))
      ++count;
    return count;
  }

  std::unique_ptr<EventLoop> doomed = std::make_unique<EventLoop>();
  Job<> job = spawn(*doomed, fails(0s));
  std::vector<RemoteJob<>> handles{job.remote(), job.remote()};
};

TEST_F(RemoteAfterLoop, THR_5_a_failure_that_the_caller_caught_is_not_printed) {
  EXPECT_THROW(doomed->run(job), Boom);
  EXPECT_EQ(printed_after([] {}), 0);
}

TEST_F(RemoteAfterLoop, THR_5_nor_one_that_is_ignored) {
  doomed->run();
  job.ignore_failure();
  EXPECT_EQ(printed_after([] {}), 0);
}

TEST_F(RemoteAfterLoop, THR_5_nor_one_that_the_first_handle_reads_late) {
  doomed->run();
  EXPECT_EQ(printed_after([&] { EXPECT_THROW(handles.front().get(), Boom); }), 0);
}

TEST_F(RemoteAfterLoop, THR_5_nor_one_that_the_last_handle_reads_late) {
  doomed->run();
  EXPECT_EQ(printed_after([&] { EXPECT_THROW(handles.back().get(), Boom); }), 0);
}

TEST_F(RemoteAfterLoop, THR_5_one_that_nobody_reads_is_printed_once) {
  doomed->run();
  EXPECT_EQ(printed_after([] {}), 1);
}

TEST_F(RemoteAfterLoop, THR_5_one_whose_handles_went_before_the_loop_reaches_the_handler) {
  doomed->run();
  on_another_thread([&] { handles.clear(); });
  EXPECT_EQ(printed_after([] {}), 0);
  expect_log("handler boom");
}

TEST_F(RemoteTest, THR_4_a_handle_that_is_dropped_early_takes_neither_failure_nor_value) {
  for (const bool is_elsewhere : {false, true}) {
    const auto boxed = meter->box(std::make_unique<int>(5));
    auto handles = std::make_optional(std::pair(boxed.remote(), meter->add(-1, 0s).remote()));
    const auto drop = [&] { handles.reset(); };
    is_elsewhere ? on_another_thread(drop) : drop();
    expect_run("unanswered negative");
    EXPECT_EQ(*loop.run(boxed), 5);
  }
}

TEST_F(RemoteTest, THR_4_a_future_answers_for_a_failure_only_if_it_is_read_or_made_plain) {
  const auto failing = [&] { return remote.call(&Meter::add, -1, 1s).future(); };
  failing();
  expect_run("unanswered negative");

  auto kept_future = failing();
  expect_run("");
  kept_future = {};
  expect_run("unanswered negative");

  std::future<int> plain = failing();
  expect_run("");
  EXPECT_THROW(plain.get(), Boom);
}

TEST_F(RemoteTest, THR_6_a_future_refuses_to_block_its_own_loop_but_may_be_polled) {
  auto future = remote.call(&Meter::add, 1, 1s).future();
  log_thrown([&] { future.get(); });
  log_thrown([&] { future.wait(); });
  log_thrown([&] { future.wait_for(1h); });
  log_thrown([&] { future.wait_until(std::chrono::system_clock::time_point::max()); });
  EXPECT_EQ(future.wait_for(0s), std::future_status::timeout);
  expect_run("Deadlock, Deadlock, Deadlock, Deadlock");
  EXPECT_EQ(future.wait_for(0s), std::future_status::ready);
  EXPECT_EQ(future.get(), 1);
  EXPECT_THROW(future.get(), StateError);
}

TEST_F(RemoteTest, THR_2_borrowed_text_is_copied_and_lasts_as_long_as_the_job) {
  std::string text(40, 'a');
  char unterminated[2] = {'h', 'i'};
  const std::vector<RemoteJob<std::string>> jobs{
      remote.call(&Meter::echo, text.c_str()), remote.call(&Meter::echo, std::string_view(text)),
      remote.call(&Meter::echo, text),
      remote.call([](Meter&, std::string owned) { return owned; }, text.data())};
  const auto short_one = remote.call(&Meter::echo, unterminated);
  text.assign(40, 'b');
  unterminated[0] = 'x';
  loop.run();
  for (const auto& job : jobs) EXPECT_EQ(job.get(), std::string(40, 'a'));
  EXPECT_EQ(short_one.get(), "hi");
  EXPECT_THROW(remote.call(&Meter::echo, static_cast<const char*>(nullptr)), ArgumentError);
}

TEST_F(RemoteTest, THR_3_calls_past_the_limit_are_refused_and_keep_their_arguments) {
  EXPECT_THROW(remote.set_call_limit(0), ArgumentError);
  remote.set_call_limit(2);
  for (int round = 1; round <= 2; ++round) {
    remote.call(&Meter::add, 1, 0s);
    Remote<Meter>(remote).call(&Meter::add, 1, 0s);
    auto value = std::make_unique<int>(1);
    EXPECT_EQ(to_string(remote.call(&Meter::box, std::move(value)).wait()), "Cancelled(full)");
    EXPECT_TRUE(value);  // NOLINT(bugprone-use-after-move)
    EXPECT_THROW(remote.call_when_room(&Meter::reset, 0), Deadlock);
    loop.run();
    EXPECT_EQ(*meter->current_state(), 2 * round);
  }
}

TEST(Remote, THR_3_callers_that_wait_for_room_all_get_through_or_are_let_go) {
  Log log;
  auto loop = std::make_unique<EventLoop>();
  const auto meter = solo::make<Meter>(*loop, log);
  const auto remote = meter.remote();
  remote.set_call_limit(3);
  // [room]
  std::jthread first([remote, alive = solo::KeepAlive(*loop)] {
    for (int i = 0; i < 500; ++i) remote.call_when_room(&Meter::add, 1, 0ms);
  });
  // [/room]
  std::jthread second([remote, alive = KeepAlive(*loop)] {
    for (int i = 0; i < 500; ++i) remote.call_when_room(&Meter::add, 1, 0ms);
  });
  loop->run();
  EXPECT_EQ(*meter->current_state(), 1000);

  for (int i = 0; i < 3; ++i) remote.call(&Meter::reset, 0);
  std::jthread blocked([&] {
    EXPECT_EQ(to_string(remote.call_when_room(&Meter::reset, 0).wait()), "Cancelled(shutdown)");
  });
  loop.reset();
}

TEST_F(RemoteTest, THR_1_a_handle_that_was_moved_from_says_so) {
  // NOLINTBEGIN(bugprone-use-after-move)
  auto job = remote.call(&Meter::add, 1, 0s);
  auto future = job.future();
  KeepAlive alive(loop);
  const auto taken =
      std::tuple(std::move(remote), std::move(job), std::move(future), std::move(alive));
  EXPECT_FALSE(remote || job || future.valid() || alive);
  for (const Callback<void()>& use : std::vector<Callback<void()>>{
           [&] { remote.call(&Meter::reset, 1); }, [&] { remote.call_when_room(&Meter::reset, 1); },
           [&] { remote.current_state(); }, [&] { remote.set_call_limit(1); },
           [&] { job.is_finished(); }, [&] { job.get(); }, [&] { job.wait_for(0s); },
           [&] { job.cancel(); }, [&] { job.future(); }, [&] { loop.run(job); },
           [&] { future.get(); }, [&] { future.wait_for(0s); }}) {
    EXPECT_EQ(thrown_by(use), "StateError");
  }
  // NOLINTEND(bugprone-use-after-move)
}

TEST_F(RemoteTest, THR_1_a_job_that_can_never_start_does_not_leave_its_handle_waiting) {
  auto doomed = std::make_unique<EventLoop>();
  DeferredJob<> never;
  RemoteJob<> handle;
  doomed->run(spawn(*doomed, [&](Ctx) {
    never = deferred([](Ctx) {});
    handle = never.then([](Ctx) {}).remote();
  }));
  doomed.reset();
  EXPECT_TRUE(handle.is_finished());
}

TEST_F(RemoteTest, an_unstarted_job_has_no_remote_handle) {
  EXPECT_THROW(make({}, sleeps(1s)).remote(), StateError);
}

}  // namespace remote_test
