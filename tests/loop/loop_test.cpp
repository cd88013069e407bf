#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "job/fixture.hpp"

namespace loop_test {

using namespace job_fixture;
using solo::testing::TestLoop;
using Loops = JobTest;

TEST_F(Loops, posted_actions_run_later_in_order_and_their_errors_are_uncaught) {
  loop.post([&] { loop.post(log.note("third")); });
  loop.post(throws("first"));
  loop.post(log.note("second"));
  log_thrown([&] { loop.post(nullptr); });
  expect_log("ArgumentError");
  expect_run("uncaught first, second, third");
}

TEST_F(Loops, a_posted_action_is_dropped_with_its_loop) {
  EventLoop().post([&, capture = Tracked(log, "capture")] { log("ran"); });
  expect_log("~capture");
}

TEST_F(Loops, TIM_7_timers_end_by_deadline_then_by_age_whichever_are_removed) {
  std::vector<std::pair<int, int>> expected;
  std::vector<std::pair<int, int>> woken;
  std::vector<Job<>> jobs;
  for (int index = 0; index < 300; ++index) {
    const std::pair timer(index * 37 % 41 + 1, index);
    jobs.push_back(start({}, [&, timer](Ctx) -> Task<> {
      co_await sleep(timer.first * 1ms);
      woken.push_back(timer);
    }));
    if (index % 3 != 0 || timer.first <= 5) expected.push_back(timer);
  }
  loop.advance(5ms);
  for (std::size_t index = 0; index < jobs.size(); index += 3) jobs[index].cancel();
  loop.run();
  std::sort(expected.begin(), expected.end());
  EXPECT_TRUE(woken == expected);
}

TEST_F(Loops, a_delay_too_long_to_represent_does_not_wrap_round) {
  loop.advance(1h);
  const auto job = start({}, [](Ctx) -> Task<> { co_await sleep(std::chrono::hours::max()); });
  loop.advance(std::chrono::years(100));
  EXPECT_TRUE(job.is_running() && loop.elapsed() == std::chrono::years(100) + 1h);
  log_thrown([&] { loop.advance(-1ms); });
  expect_log("ArgumentError");
}

TEST_F(Loops, D_12_endless_ready_work_starves_neither_timers_nor_the_host) {
  const auto spinner = start({}, [](Ctx) -> Task<> {
    for (;;) co_await yield();
  });
  EXPECT_TRUE(loop.poll());
  loop.run(sleep());
  spinner.cancel();
  EXPECT_FALSE(loop.poll());
}

TEST_F(Loops, run_stops_at_the_end_of_what_it_was_given_and_says_if_that_cannot_come) {
  start({}, [&](Ctx) { return step(1s, "later"); });
  log(loop.run(acquire(1ms, "value")).name());
  log_thrown([&] { loop.run(fail(1ms)); });
  expect_log("value, ~value, boom");
  log_thrown([&] { loop.run(make({}, sleeps(0ms))); });
  loop.post([&] { log_thrown([&] { loop.run(); }); });
  expect_run("later, Deadlock, StateError");
}

TEST_F(Loops, the_built_in_loop_waits_on_the_real_clock) {
  EventLoop real;
  const TimePoint before = Clock::now();
  spawn(real, sleeps(2ms));
  real.run();
  EXPECT_TRUE(Clock::now() - before >= 2ms);
}

TEST_F(Loops, D_11_a_test_loop_throws_its_own_uncaught_errors_one_for_each_call) {
  TestLoop strict;
  strict.post(throws("first"));
  strict.post(throws("second"));
  log_thrown([&] { strict.run(); });
  log_thrown([&] { strict.advance(1ms); });
  log_thrown([&] { strict.run(); });
  expect_run("first, second, nothing");
}

TEST_F(Loops, D_11_errors_go_to_standard_error_by_default_and_if_the_handler_throws) {
  EventLoop real;
  ::testing::internal::CaptureStderr();
  spawn(real, {.key = "a"}, fails(0ms));
  real.run();
  real.on_uncaught([](const Failed&) { throw Boom("handler's"); });
  real.post(throws("posted"));
  real.run();
  const std::string text = ::testing::internal::GetCapturedStderr();
  for (const char* part : {"boom\n  in Job(a), made at " __FILE__, "posted", "handler's"}) {
    EXPECT_TRUE(text.find(part) != std::string::npos) << part << " is not in\n" << text;
  }
}

TEST_F(Loops, a_failed_names_any_exception_and_needs_one) {
  log(Failed(std::make_exception_ptr(std::string("text"))).message());
  log(to_string(Failed(std::make_exception_ptr(7))));
  log_thrown([] { return Failed(nullptr); });
  expect_log("text, Failed(an exception of type int), ArgumentError");
}

TEST_F(Loops, copies_of_a_callback_share_one_move_only_callable) {
  Callback<int()> first = [count = 0, capture = Tracked(log, "capture")]() mutable {
    return ++count;
  };
  Callback<int()> second = first;
  EXPECT_TRUE(first() == 1 && second() == 2);
  first = nullptr;
  expect_log("");
  second = nullptr;
  expect_log("~capture");
}

TEST_F(Loops, an_empty_function_makes_an_empty_callback_and_calling_that_is_a_state_error) {
  const Callback<void()> empty = std::function<void()>();
  EXPECT_FALSE(empty || Callback<void()>(static_cast<void (*)()>(nullptr)));
  log(thrown_by(empty));
  expect_log("StateError");
}

}  // namespace loop_test
