#include <memory>
#include <random>
#include <vector>

#include "waits/fixture.hpp"

namespace channel_test {

using namespace waits_fixture;

// [pipeline]
solo::Task<> produce(solo::Channel<int> numbers) {
  for (int number = 1; number <= 100; ++number) co_await numbers.send(number);
  numbers.close();
}

solo::Task<int> add_up(solo::Channel<int> numbers) {
  int sum = 0;
  while (const std::optional<int> number = co_await numbers.receive()) sum += *number;
  co_return sum;
}
// [/pipeline]

class Channels : public WaitsTest {
 public:
  /// Logs what is in the channel now, and empties it.
  void drain(const Channel<int>& channel) {
    while (const std::optional<int> message = channel.try_receive()) log(text_of(message));
  }
};

TEST_F(Channels, MSG_1_readers_are_served_in_order_and_a_cancelled_one_passes_its_message_on) {
  const Channel<int> channel;
  const Job<> first = awaiting("a", channel.receive());
  awaiting("b", channel.receive());
  awaiting("c", channel.receive());
  channel.send(1);
  awaiting("d", channel.receive());
  first.cancel();
  expect_run("b 1");
  channel.send(2);
  channel.close();
  expect_run("c 2, d none");
}

TEST_F(Channels, MSG_1_a_reader_gets_every_message_through_a_bound_and_then_the_end) {
  const Channel<int> numbers(4);
  running("producer", produce(numbers));
  EXPECT_EQ(loop.run(add_up(numbers)), 5050);
}

TEST_F(Channels, MSG_1_try_receive_takes_no_message_that_is_due_to_a_reader) {
  const Channel<int> channel;
  awaiting("a", channel.receive());
  channel.send(1);
  EXPECT_FALSE(channel.try_receive());
  expect_run("a 1");
  channel.send(2);
  channel.fail(Boom());
  log_thrown([&] { drain(channel); });
  awaiting("b", channel.receive());
  expect_log("2, boom, b caught boom");
}

TEST_F(Channels, MSG_1_a_cancelled_job_takes_nothing_from_a_channel_that_is_ready) {
  const Channel<int> channel;
  channel.send(1);
  start({}, [&](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    co_await channel.receive();
  });
  expect_run("");
  EXPECT_EQ(channel.size(), 1U);
}

TEST_F(Channels, MSG_1_a_race_of_children_over_two_channels_loses_no_message) {
  const Channel<int> left;
  const Channel<int> right;
  int read = 0;
  const auto send_to_both = [&] { return left.try_send(1) && right.try_send(1); };
  for (int round = 0; round < 3000; ++round) send_to_both();
  const Job<> reader = start({}, [&](Ctx ctx) -> Task<> {
    for (;; ++read) {
      const auto one = ctx.child([left](Ctx) { return left.stream().next(); });
      const auto other = ctx.child([right](Ctx) { return right.receive(); });
      co_await ctx.race(one, other);
    }
  });
  loop.run();
  EXPECT_EQ(read, 6000);
  // Now both branches are waiting when their messages come.
  for (int round = 0; round < 10; ++round) {
    send_to_both();
    loop.run();
  }
  EXPECT_EQ(read, 6020);
  reader.cancel();
  loop.run();
}

TEST_F(Channels, MSG_1_an_each_that_cancels_itself_takes_no_more_of_a_backlog) {
  const Channel<int> channel;
  for (const int message : {1, 2, 3}) channel.send(message);
  each(loop, channel, [](Ctx ctx, int) { ctx.job().cancel(); });
  loop.run();
  EXPECT_EQ(channel.size(), 2U);
}

TEST_F(Channels, MSG_1_no_message_is_lost_or_doubled_through_timeouts_and_cancelled_parents) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 dice(seed);
    const auto pause = [&] { return (dice() % 3) * 1ms; };
    const Channel<int> channel(1 + seed % 3);
    std::vector<int> sent;
    std::vector<int> read;
    const auto note = [&](const std::optional<std::optional<int>>& got) {
      if (got) read.push_back(got->value());
    };
    const Body reader = [&](Ctx) -> Task<> {
      for (const Stream<int> stream = channel.stream();; co_await sleep(pause())) {
        note(co_await with_timeout(pause(), channel.receive()));
        note(co_await with_timeout(pause(), stream.next()));
        const auto nested = co_await with_timeout(pause(), with_timeout(pause(), stream.next()));
        if (nested) note(*nested);
      }
    };
    const Body parent = [&](Ctx ctx) -> Task<> {
      ctx.each(channel, [&](Ctx, int message) {
        read.push_back(message);
        return sleep(pause());
      });
      const auto child = ctx.child(reader);
      co_await ctx.run(child);
    };
    const Job<> producer = start({}, [&](Ctx) -> Task<> {
      for (int message = 0; message < 60; ++message) {
        if (co_await with_timeout(pause(), channel.send(message))) sent.push_back(message);
        if (dice() % 2 == 0) co_await sleep(pause());
      }
    });
    loop.run(start({}, [&](Ctx) -> Task<> {
      while (!producer.is_finished()) {
        const Job<> victim = start({}, parent);
        co_await sleep(pause() + pause());
        for (auto turns = dice() % 3; turns > 0; --turns) co_await yield();
        co_await victim.cancel();
        co_await sleep(pause());
      }
    }));
    while (const std::optional<int> left = channel.try_receive()) read.push_back(*left);
    ASSERT_GT(sent.size(), 20U);
    ASSERT_EQ(read, sent) << "seed " << seed;
  }
}

TEST_F(Channels, MSG_2_closing_releases_the_senders_that_wait_and_keeps_their_messages) {
  const Channel<int> channel(1);
  channel.send(1);
  awaiting("a", channel.send(2));
  channel.send(3);
  awaiting("b", channel.send(4));
  expect_run("");
  channel.close();
  expect_run("a done, b done");
  drain(channel);
  expect_log("1, 2, 3, 4");
}

TEST_F(Channels, MSG_2_a_send_that_is_refused_leaves_its_argument_alone) {
  const Channel<std::unique_ptr<int>> channel(1);
  channel.send(nullptr);
  auto message = std::make_unique<int>();
  const auto moved_message = [&]() -> std::unique_ptr<int>&& { return std::move(message); };
  EXPECT_FALSE(channel.try_send(moved_message()));
  channel.close();
  log_thrown([&] { channel.send(moved_message()); });
  expect_log("StateError");
  EXPECT_NE(message, nullptr);
}

TEST_F(Channels, MSG_3_size_counts_the_messages_past_the_bound_until_they_are_withdrawn) {
  const Channel<int> channel(1);
  channel.send(1);
  channel.send(2);
  const Job<> sender = awaiting("a", channel.send(3));
  EXPECT_EQ(channel.size(), 3U);
  sender.cancel();
  EXPECT_EQ(channel.size(), 2U);
  drain(channel);
  expect_run("1, 2");
}

TEST_F(Channels, MSG_4_a_copy_or_move_that_throws_loses_neither_a_message_nor_room) {
  for (int point = 1; point <= 8; ++point) {
    int fuse = point;
    const Channel<Brittle> channel(4);
    const Sender<Brittle> sender = channel.remote(loop);
    // Each step is tried again if it throws.
    const auto insist = [&](const Callback<void()>& step) {
      if (thrown_by(step) == "boom") step();
    };
    insist([&] { channel.send(Brittle(1, fuse)); });
    insist([&] { EXPECT_TRUE(channel.try_send(Brittle(2, fuse))); });
    insist([&] { EXPECT_TRUE(sender.try_send(Brittle(3, fuse))); });
    insist([&] { EXPECT_TRUE(sender.send(Brittle(4, fuse))); });
    channel.close();
    insist([&] { log(text_of(channel.try_receive()->value)); });
    insist([&] {
      loop.run(start({}, [&](Ctx) -> Task<> {
        const std::optional<Brittle> message = co_await channel.receive();
        log(text_of(message->value));
      }));
    });
    insist([&] {
      loop.run(
          each(loop, channel, [&](Ctx, const Brittle& message) { log(text_of(message.value)); }));
    });
    EXPECT_LE(fuse, 0) << "nothing threw at point " << point;
    expect_run("1, 2, 3, 4");
  }
}

TEST_F(Channels, MSG_5_a_handle_that_was_moved_from_gives_a_state_error) {
  Channel<int> channel(1);
  Sending sending = channel.send(1);
  Receiving<int> receiving = channel.receive();
  Stream<int> stream = channel.stream();
  Sender<int> sender = channel.remote(loop);
  RemoteSending<int> remote_sending = sender.async_send(2);
  awaiting("a", emptied(sending));
  awaiting("b", emptied(receiving));
  awaiting("c", emptied(stream).next());
  awaiting("d", std::move(emptied(remote_sending)));
  expect_log("a caught StateError, b caught StateError, c caught StateError, d caught StateError");
  log_thrown([&] { emptied(sender).send(1); });
  log_thrown([&] { emptied(channel).send(1); });
  log_thrown([&] { return Channel<int>(channel).size(); });
  log_thrown([&] { each(loop, channel, [](Ctx, int) {}); });
  expect_run("StateError, StateError, StateError, StateError");
}

TEST_F(Channels, MSG_5_moving_a_channel_hands_over_what_keeps_it_open) {
  Channel<int> channel;
  awaiting("a", channel.receive());
  emptied(channel);
  expect_run("a none");
}

}  // namespace channel_test
