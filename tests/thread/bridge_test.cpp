#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "job/fixture.hpp"

namespace bridge_test {

using namespace job_fixture;

/// A callback API that answers on a thread of its own.
struct Sensor {
  void read(std::function<void(int)> done) { thread = std::jthread(std::move(done), 21); }
  std::jthread thread;
};

// [callback]
solo::Task<int> read_twice(Sensor& sensor) {
  const auto ask = [&](solo::Completer<int> done) { sensor.read(done); };
  const int first = co_await solo::from_callback<int>(ask);
  co_return first + co_await solo::from_callback<int>(ask);
}
// [/callback]

class BridgeTest : public JobTest {
 public:
  /// A job that waits for `reply`.
  auto ask() {
    return start({}, [this](Ctx) {
      return from_callback<std::unique_ptr<int>>([this](const auto& done) { reply = done; });
    });
  }
  std::optional<Completer<std::unique_ptr<int>>> reply;
};

TEST(Bridge, a_callback_answers_from_another_thread) {
  Sensor sensor;
  EventLoop loop;
  EXPECT_EQ(loop.run(read_twice(sensor)), 42);
}

TEST_F(BridgeTest, an_answer_inside_the_call_needs_no_wait) {
  loop.run(from_callback([](const Completer<>& done) { EXPECT_TRUE(done()); }));
  EXPECT_THROW(loop.run(from_callback([](const Completer<>& done) { done.fail(Boom()); })), Boom);
}

TEST_F(BridgeTest, the_first_answer_counts) {
  const auto job = ask();
  EXPECT_TRUE((*reply)(std::make_unique<int>(1)));
  EXPECT_FALSE((*reply)(std::make_unique<int>(2)));
  EXPECT_FALSE(reply->fail(Boom()));
  EXPECT_EQ(*loop.run(job), 1);
}

TEST_F(BridgeTest, a_source_that_is_dropped_ends_the_wait_with_an_error) {
  const auto job = ask();
  auto copy = reply;
  reply.reset();
  loop.run();
  expect_outcome(job, "");
  std::jthread([&] { copy.reset(); }).join();
  EXPECT_THROW(loop.run(job), SourceLost);
}

TEST_F(BridgeTest, a_cancelled_wait_tells_the_source_which_keeps_its_value) {
  const auto job = ask();
  job.cancel();
  EXPECT_TRUE(reply->stop_token().stop_requested());
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
  auto value = std::make_unique<int>(1);
  EXPECT_FALSE((*reply)(std::move(value)));
  EXPECT_TRUE(value);  // NOLINT(bugprone-use-after-move)
}

TEST_F(BridgeTest, THR_1_a_completer_that_was_moved_from_says_so_and_holds_nothing) {
  const auto job = ask();
  std::make_optional(std::move(*reply)).reset();
  EXPECT_THROW((*reply)(nullptr), StateError);
  EXPECT_THROW(reply->fail(Boom()), StateError);
  EXPECT_THROW(reply->stop_token(), StateError);
  EXPECT_THROW(loop.run(job), SourceLost);
}

TEST_F(BridgeTest, a_source_that_throws_as_it_begins_is_told_that_nobody_waits) {
  std::optional<Completer<>> escaped;
  const auto begin = [&](const Completer<>& done) {
    escaped = done;
    throw Boom();
  };
  EXPECT_THROW(loop.run(from_callback(begin)), Boom);
  EXPECT_TRUE(escaped->stop_token().stop_requested());
  EXPECT_FALSE((*escaped)());
}

TEST_F(BridgeTest, an_error_that_beats_the_cancellation_is_reported) {
  const auto job = ask();
  reply->fail(Boom());
  job.cancel();
  expect_run("uncaught boom");
}

TEST_F(BridgeTest, an_answer_in_the_instant_of_its_timeout_is_delivered) {
  std::optional<Completer<int>> done;
  const auto ask_once = [&] {
    return from_callback<int>([&](const auto& given) { done = given; });
  };
  start({}, [&](Ctx) -> Task<> {
    co_await sleep(1s);
    (*done)(5);
  });
  EXPECT_EQ(loop.run(with_timeout(1s, ask_once)), 5);
  EXPECT_EQ(loop.run(with_timeout(1s, ask_once)), std::nullopt);
}

TEST(Bridge, a_sender_keeps_order_and_the_bound_and_its_end_closes_the_channel) {
  EventLoop loop;
  std::vector<int> seen;
  // [sender]
  solo::Channel<int> channel(8);
  std::jthread producer([sender = channel.remote(loop)] {
    for (int i = 0; i < 1000; ++i) sender.send(i);  // Blocks while 8 are unread.
    sender.close();
  });
  loop.run(solo::each(loop, channel, [&](solo::JobContext, int value) { seen.push_back(value); }));
  // [/sender]
  ASSERT_EQ(seen.size(), 1000U);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
}

TEST_F(BridgeTest, a_full_sender_refuses_and_never_blocks_the_loop) {
  const Channel<int> channel(2);
  const auto sender = channel.remote(loop);
  EXPECT_TRUE(sender.try_send(1) && sender.send(2));
  EXPECT_FALSE(sender.try_send(3));
  EXPECT_THROW(sender.send(3), Deadlock);
  sender.fail(Boom());
  EXPECT_FALSE(sender.send(4));
  const auto reader = each(loop, channel, [&](Ctx, int value) { log(std::to_string(value)); });
  expect_run("1, 2, uncaught boom");
}

TEST_F(BridgeTest, the_stream_ends_when_its_last_sender_goes) {
  auto channel = std::make_optional<Channel<int>>();
  auto sender = channel->remote(loop);
  const auto reader = each(loop, *channel, [&](Ctx, int value) { log(std::to_string(value)); });
  channel.reset();
  sender.send(1);
  expect_run("1");
  expect_outcome(reader, "");
  sender = {};
  loop.run();
  expect_outcome(reader, "Done()");
}

TEST_F(BridgeTest, a_blocked_sender_is_let_go_when_channel_or_loop_goes) {
  for (const std::string_view ending : {"closed", "dropped", "loop"}) {
    auto home = std::make_unique<EventLoop>();
    auto channel = std::make_optional<Channel<int>>(1);
    const auto sender = channel->remote(*home);
    sender.send(1);
    std::jthread blocked([&] { EXPECT_FALSE(sender.send(2)) << ending; });
    if (ending == "closed") channel->close();
    if (ending == "dropped") channel.reset();
    if (ending == "loop") home.reset();
    blocked.join();
    EXPECT_TRUE(sender.is_closed());
  }
}

}  // namespace bridge_test
