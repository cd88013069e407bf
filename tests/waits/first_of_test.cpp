#include <array>
#include <random>
#include <set>
#include <vector>

#include "solo/diagnostics.hpp"
#include "waits/fixture.hpp"

namespace first_of_test {

using namespace waits_fixture;

// [first_of]
solo::Task<int> add_until_quiet(solo::Channel<int> numbers, solo::Event shutdown) {
  for (int sum = 0;;) {
    const auto got = co_await solo::first_of(numbers.receive(), shutdown.wait(), solo::sleep(5s));
    if (got.index() != 0 || !std::get<0>(got)) co_return sum;
    sum += *std::get<0>(got);
  }
}
// [/first_of]

class FirstOfTest : public WaitsTest {
 public:
  static Task<int> after(Duration span, int value) {
    co_await sleep(span);
    co_return value;
  }
  static Task<> joined(Ctx ctx, Task<> task) { co_await ctx.join(std::move(task)); }

  const Channel<int> left;
  const Channel<int> right;
};

TEST_F(FirstOfTest, FST_1_the_first_gives_its_position_and_no_timer_is_left) {
  const Event shutdown;
  left.send(1);
  left.send(2);
  EXPECT_EQ(loop.run(add_until_quiet(left, shutdown)), 3);
  EXPECT_EQ(loop.elapsed(), 5s);
  awaiting("a", first_of(left.receive(), right.receive(), sleep(1h)));
  right.send(7);
  expect_run("a 1:7");
  awaiting("b", first_of(sleep(1h), fail(1s)));
  expect_run("b caught boom");
  EXPECT_EQ(loop.elapsed(), 6s);
}

TEST_F(FirstOfTest, FST_1_it_takes_tasks_jobs_references_and_values_that_only_move) {
  int number = 0;
  const auto refer = [&]() -> Task<int&> { co_return number; };
  EXPECT_EQ(&std::get<0>(loop.run(first_of(refer(), sleep(1s)))).get(), &number);
  log(std::get<1>(loop.run(first_of(after(2ms, 1), acquire(1ms, "x")))).name());
  expect_log("x, ~x");

  const Job<int> job = start({}, [](Ctx) { return after(5ms, 9); });
  awaiting("a", first_of(job, sleep(1ms)));
  awaiting("b", first_of(job, first_of(left.receive(), after(9ms, 1))));
  awaiting("c", first_of(job, first_of(left.receive(), after(2ms, 1))));
  expect_run("a 1:done, c 1:1:1, b 0:9");
}

TEST_F(FirstOfTest, FST_2_losers_consume_nothing_whether_they_were_ready_or_woken) {
  const Semaphore semaphore(1);
  for (int round = 0; round < 20; ++round) {
    const bool is_woken = round % 2 == 0;
    std::optional<Permit> held = is_woken ? semaphore.try_acquire() : std::nullopt;
    const auto supply = [&] { return left.try_send(1) && right.try_send(1); };
    if (!is_woken) supply();
    const auto job = start({}, [&](Ctx) -> Task<std::size_t> {
      const auto got = co_await first_of(left.stream().next(), right.receive(), semaphore.acquire(),
                                         right.stream().next());
      co_return left.size() + right.size() + semaphore.available();
    });
    if (is_woken) supply();
    held.reset();
    EXPECT_EQ(loop.run(job), 2U);
    while (left.try_receive() || right.try_receive()) continue;
  }
}

TEST_F(FirstOfTest, FST_2_a_losing_task_stops_before_the_result_is_delivered) {
  const auto slow = [&]() -> Task<> {
    const Tracked local(log, "local");
    co_await step(1h, "never");
  };
  awaiting("a", first_of(slow(), after(1ms, 1)));
  expect_run("~local, a 1:1");
  awaiting("b", first_of(slow(), left.receive())).cancel();
  left.send(1);
  expect_run("~local");
  EXPECT_EQ(left.size(), 1U);
}

TEST_F(FirstOfTest, FST_2_a_send_that_loses_is_withdrawn_and_one_that_has_happened_wins) {
  const Channel<int> narrow(1);
  for (int round = 0; round < 8; ++round) {
    left.send(1);
    awaiting("a", first_of(left.receive(), narrow.send(1)));
    awaiting("b", first_of(left.receive(), narrow.send(2)));
    expect_run("a 1:done, b 0:1");
    EXPECT_EQ(narrow.try_receive(), 1);
    EXPECT_EQ(narrow.size(), 0U);
  }
  const auto got =
      loop.run(first_of(left.remote(loop).async_send(1), right.remote(loop).async_send(2)));
  EXPECT_EQ(left.size() + right.size(), 1U);
  EXPECT_EQ(right.size(), got.index());
}

TEST_F(FirstOfTest, FST_2_a_move_that_throws_leaves_the_message_in_its_channel) {
  int fuse = -1;
  const Channel<Brittle> channel;
  channel.send(Brittle(1, fuse));
  const Body read = [&](Ctx) -> Task<> {
    const auto got = co_await first_of(channel.receive(), left.receive());
    log(text_of(std::get<0>(got)->value));
  };
  fuse = 1;
  start({}, read);
  expect_run("uncaught boom");
  fuse = 2;
  start({}, read);
  expect_run("1");
}

TEST_F(FirstOfTest, FST_3_what_cannot_be_stopped_wins_and_the_message_stays) {
  start({}, [&](Ctx ctx) -> Task<> {
    log(text_of(co_await first_of(left.receive(), joined(ctx, step(5ms, "joined")))));
  });
  left.send(1);
  expect_run("joined, 1:done");
  EXPECT_EQ(left.size(), 1U);
}

TEST_F(FirstOfTest, FST_3_of_two_that_cannot_be_stopped_the_second_error_is_reported) {
  start({}, [&](Ctx ctx) -> Task<> {
    log(text_of(co_await first_of(joined(ctx, fail(2ms)), joined(ctx, step(1ms, "joined")))));
  });
  expect_run("joined, uncaught boom, 1:done");
}

TEST_F(FirstOfTest, FST_4_none_is_starved_even_by_calls_that_alternate) {
  const Event always;
  always.set();
  std::array<int, 2> pair{};
  std::array<int, 3> triple{};
  loop.run(start({}, [&](Ctx) -> Task<> {
    for (int round = 0; round < 600; ++round) {
      const auto one = co_await first_of(always.wait(), sleep_until(loop.now()));
      const auto other = co_await first_of(always.wait(), always.wait(), always.wait());
      ++pair.at(one.index());
      ++triple.at(other.index());
    }
  }));
  for (const int wins : pair) EXPECT_GT(wins, 240);
  for (const int wins : triple) EXPECT_GT(wins, 150);
}

TEST_F(FirstOfTest, FST_4_a_sleep_of_no_length_loses_to_what_is_ready) {
  for (int round = 0; round < 8; ++round) {
    left.send(1);
    awaiting("a", first_of(sleep(0ms), left.receive()));
    awaiting("b", first_of(sleep(0ms), left.receive()));
    expect_run("a 1:1, b 0:done");
  }
}

TEST_F(FirstOfTest, FST_4_the_end_of_a_batch_does_not_turn_a_ready_message_into_a_timeout) {
  constexpr int rounds = 20'000;
  for (int message = 0; message < 2 * rounds; ++message) left.send(message);
  loop.run(start({}, [&](Ctx) -> Task<> {
    for (int round = 0; round < rounds; ++round) co_await first_of(sleep(0ms), left.receive());
    EXPECT_EQ(left.size(), std::size_t{rounds});
    for (int round = 0; round < rounds; ++round) co_await with_timeout(0ms, left.receive());
  }));
  EXPECT_EQ(left.size(), 0U);
}

TEST_F(FirstOfTest, WAI_2_a_cancellation_at_the_end_of_a_batch_takes_nothing) {
  std::size_t read = 0;
  for (int message = 0; message < 5000; ++message) left.send(message);
  const Job<> job = start({}, [&](Ctx) -> Task<> {
    for (;; ++read) co_await first_of(left.receive(), after(1h, 0));
  });
  job.cancel();
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
  EXPECT_LT(read, 5000U);
  EXPECT_EQ(read + left.size(), 5000U);
}

TEST_F(FirstOfTest, FST_2_no_message_is_lost_or_doubled_among_readers_that_come_and_go) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 dice(seed);
    const auto pause = [&] { return (dice() % 3) * 1ms; };
    std::multiset<int> read;
    const auto note = [&](const auto& got) {
      if (got.index() == 0) read.insert(*std::get<0>(got));
      if (got.index() == 1) read.insert(*std::get<1>(got));
    };
    const Body reader = [&](Ctx) -> Task<> {
      for (;; co_await sleep(pause())) {
        note(co_await first_of(left.receive(), right.receive(), sleep(pause())));
        note(co_await first_of(left.stream().next(), right.stream().next(), after(pause(), 0)));
        const auto got =
            co_await with_timeout(pause(), first_of(left.stream().next(), right.receive()));
        if (got) note(*got);
      }
    };
    std::vector<Job<>> readers{start({}, reader), start({}, reader), start({}, reader)};
    std::multiset<int> sent;
    loop.run(start({}, [&](Ctx) -> Task<> {
      for (int message = 0; message < 100; ++message) {
        (dice() % 2 == 0 ? left : right).send(*sent.insert(message));
        if (dice() % 2 == 0) co_await sleep(pause());
        if (dice() % 2 == 0) co_await yield();
        if (dice() % 3 == 0) std::exchange(readers[dice() % 3], start({}, reader)).cancel();
      }
      for (const Job<>& job : readers) co_await job.cancel();
    }));
    for (const auto& channel : {left, right}) {
      while (const std::optional<int> rest = channel.try_receive()) read.insert(*rest);
    }
    ASSERT_EQ(read, sent) << "seed " << seed;
  }
}

TEST_F(FirstOfTest, FST_5_a_dump_names_each_wait_and_the_users_line) {
  const Job<int> job = start({}, [&](Ctx) { return add_until_quiet(left, Event()); });
  const std::string dump = to_string(live_jobs(loop));
  EXPECT_NE(dump.find("a channel's next message or an event or a timer"), std::string::npos)
      << dump;
  EXPECT_NE(dump.find("first_of_test.cpp"), std::string::npos) << dump;
}

TEST(FirstOfExplored, FST_5_the_explorer_cancels_at_each_wait_and_nothing_is_lost) {
  std::set<std::size_t> counts_left;
  const auto report = solo::testing::explore([&](solo::testing::TestLoop& loop) {
    const Channel<int> left;
    const Channel<int> right;
    const Semaphore semaphore(1);
    std::size_t sent = 0;
    std::size_t read = 0;
    const Job<> reader = spawn(loop, [&](Ctx) -> Task<> {
      for (; read < 2; ++read) {
        const Permit permit = co_await semaphore.acquire();
        co_await first_of(left.receive(), right.stream().next());
      }
    });
    loop.advance(1ms);
    for (const auto& channel : {left, right}) sent += channel.try_send(1) ? 1U : 0U;
    loop.run();
    solo::testing::require(read + left.size() + right.size() == sent, "no message is lost");
    solo::testing::require(semaphore.available() == 1, "the permit is back");
    counts_left.insert(sent - read);
  });
  EXPECT_FALSE(report.finding) << to_string(report);
  EXPECT_TRUE(counts_left.contains(0) && counts_left.contains(2));
}

}  // namespace first_of_test
