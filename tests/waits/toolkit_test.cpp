#include <cstdint>
#include <limits>
#include <vector>

#include "waits/fixture.hpp"

namespace toolkit_test {

using namespace waits_fixture;

solo::Task<> send_request() { co_await solo::sleep(1s); }

// [limits]
struct Client {
  solo::Task<> call() {
    const solo::Permit permit = co_await connections.acquire();
    co_await quota.acquire();
    co_await send_request();
  }

  solo::Semaphore connections{4};
  solo::RateLimiter quota{100, 1min};
};
// [/limits]

class Toolkit : public WaitsTest {
 public:
  std::string time() const { return std::to_string(loop.elapsed() / 1ms); }
  /// Starts a job that logs its name once it has a permit, and keeps that for 10 ms.
  Job<> holding(const char* name, const Semaphore& semaphore) {
    return start({}, [=, this](Ctx) -> Task<> {
      const Permit permit = co_await semaphore.acquire();
      log(name + time());
      co_await sleep(10ms);
    });
  }
  Job<> limited(const char* name, const RateLimiter& limiter) {
    return start({}, [=, this](Ctx) -> Task<> {
      co_await limiter.acquire();
      log(name + time());
    });
  }
};

TEST_F(Toolkit, EVT_1_set_releases_all_in_order_even_if_it_is_reset_at_once) {
  const Event event;
  awaiting("a", event.wait());
  const Job<> second = awaiting("b", event.wait());
  awaiting("c", event.wait());
  expect_run("");
  event.set();
  second.cancel();
  event.reset();
  awaiting("d", event.wait());
  expect_run("a done, c done");
  EXPECT_FALSE(event.is_set());
  event.set();
  awaiting("e", event.wait());
  expect_run("e done, d done");
  EXPECT_TRUE(event.is_set());
}

TEST_F(Toolkit, EVT_1_it_may_be_destroyed_as_soon_as_it_is_set) {
  std::optional<Event> event(std::in_place);
  awaiting("a", event->wait());
  event->set();
  event.reset();
  expect_run("a done");
}

TEST_F(Toolkit, SEM_1_permits_go_in_order_and_come_back_when_their_holders_end_or_are_cancelled) {
  const Semaphore semaphore(2);
  const Job<> first = holding("a", semaphore);
  for (const char* name : {"b", "c", "d", "e"}) holding(name, semaphore);
  expect_after(3ms, "a0, b0");
  first.cancel();
  expect_run("c3, d10, e13");
  EXPECT_EQ(semaphore.available(), 2U);
}

TEST_F(Toolkit, SEM_2_a_permit_that_is_due_to_a_waiter_is_not_taken_and_passes_on_if_it_leaves) {
  const Semaphore semaphore(1);
  Permit permit = semaphore.try_acquire().value();
  const Job<> first = holding("a", semaphore);
  holding("b", semaphore);
  permit.release();
  permit.release();
  EXPECT_FALSE(permit || semaphore.try_acquire());
  holding("c", semaphore);
  first.cancel();
  expect_run("b0, c10");
  EXPECT_EQ(semaphore.available(), 1U);
}

TEST_F(Toolkit, SEM_1_a_permit_goes_back_when_it_is_assigned_over_and_may_outlive_the_rest) {
  Permit permit;
  solo::testing::TestLoop other;
  const Semaphore semaphore(2);
  permit = other.run(semaphore.acquire());
  permit = other.run(semaphore.acquire());
  EXPECT_EQ(semaphore.available(), 1U);
}

TEST_F(Toolkit, RAT_1_a_burst_passes_and_the_rest_come_evenly_in_order) {
  const RateLimiter limiter(2, 20ms);
  for (const char* name : {"a", "b", "c", "d"}) limited(name, limiter);
  expect_run("a0, b0, c10, d20");
  loop.advance(80ms);
  for (const char* name : {"e", "f", "g"}) limited(name, limiter);
  expect_run("e100, f100, g110");
}

TEST_F(Toolkit, RAT_2_a_cancelled_waiter_takes_no_token_and_nobody_jumps_the_line) {
  const RateLimiter limiter(100, 1s, 1);
  EXPECT_TRUE(limiter.try_acquire(loop.now()));
  EXPECT_FALSE(limiter.try_acquire(loop.now() + 9ms));
  const Job<> first = limited("a", limiter);
  limited("b", limiter);
  loop.advance(9ms);
  EXPECT_FALSE(limiter.try_acquire(loop.now() + 1ms));
  first.cancel();
  expect_run("b10");
}

TEST_F(Toolkit, RAT_1_extreme_settings_do_not_overflow) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const RateLimiter generous(most, 1ns);
  const RateLimiter deep(1, std::chrono::years::max(), most);
  const RateLimiter once(1, std::chrono::years::max());
  for (const RateLimiter& limiter : {generous, deep, once}) {
    EXPECT_TRUE(limiter.try_acquire(loop.now()));
  }
  EXPECT_TRUE(generous.try_acquire(loop.now()) && deep.try_acquire(loop.now()));
  EXPECT_FALSE(once.try_acquire(loop.now() + 100000h));
}

TEST_F(Toolkit, SEM_1_RAT_1_both_limits_hold_together) {
  Client client;
  for (int call = 0; call < 400; ++call) running("call", client.call());
  loop.run();
  // The last of the 300 tokens past the burst comes after three minutes.
  EXPECT_EQ(loop.elapsed(), 181s);
}

TEST_F(Toolkit, TIK_1_sleep_until_waits_for_a_time_and_not_at_all_for_one_that_has_passed) {
  awaiting("a", sleep_until(loop.now() + 5ms));
  awaiting("b", sleep_until(loop.now() - 5ms));
  awaiting("c", sleep_until(std::chrono::time_point<Clock, std::chrono::hours>::max())).cancel();
  expect_log("b done");
  expect_run("a done");
  EXPECT_EQ(time(), "5");
}

TEST_F(Toolkit, TIK_2_ticks_neither_drift_nor_burst) {
  const TimePoint start = loop.now();
  std::vector<Duration> work{0ms, 0ms, 35ms, 3ms, 3ms};
  const Job<> job = each(loop, every(10ms), [&](Ctx, TimePoint due) -> Task<> {
    log(time() + " for " + std::to_string((due - start) / 1ms));
    const Duration span = work.back();
    work.pop_back();
    co_await sleep(span);
  });
  expect_after(75ms, "10 for 10, 20 for 20, 30 for 30, 65 for 60, 70 for 70");
  job.cancel();
  expect_run("");
  EXPECT_EQ(time(), "75");
}

TEST_F(Toolkit, TIK_2_a_read_that_loses_does_not_move_the_ticks) {
  const Stream<TimePoint> ticks = every(10ms);
  for (int read = 0; read < 4; ++read) {
    const std::size_t winner = loop.run(first_of(ticks.next(), sleep(7ms))).index();
    log(std::to_string(winner) + " at " + time());
  }
  expect_log("1 at 7, 0 at 10, 1 at 17, 0 at 20");
}

TEST_F(Toolkit, KIT_1_bad_arguments_and_handles_that_were_moved_from_are_errors) {
  log_thrown([] { Semaphore(0); });
  log_thrown([] { Semaphore(-1); });
  log_thrown([] { RateLimiter(0, 1s); });
  log_thrown([] { RateLimiter(1, 0s); });
  log_thrown([] { RateLimiter(1, 1s, 0); });
  log(thrown_by([] { return every(0s); }));
  expect_log(
      "ArgumentError, ArgumentError, ArgumentError, ArgumentError, ArgumentError, ArgumentError");

  Event event;
  Semaphore semaphore(1);
  RateLimiter limiter(1, 1s);
  awaiting("a", emptied(event).wait());
  awaiting("b", first_of(emptied(semaphore).acquire()));
  awaiting("c", emptied(limiter).acquire());
  expect_log("a caught StateError, b caught StateError, c caught StateError");
}

}  // namespace toolkit_test
