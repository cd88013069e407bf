#include <atomic>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "waits/fixture.hpp"

namespace sender_test {

using namespace waits_fixture;
using Senders = WaitsTest;

TEST_F(Senders, MSG_2_what_a_thread_has_sent_is_in_the_channel_before_the_loop_has_run) {
  const Channel<int> channel;
  std::jthread([sender = channel.remote(loop)] {
    for (int message = 0; message < 100; ++message) sender.send(message);
  }).join();
  EXPECT_EQ(channel.size(), 100U);
  EXPECT_EQ(channel.try_receive(), 0);
  channel.close();
  int read = 1;
  loop.run(each(loop, channel, [&](Ctx, int message) { EXPECT_EQ(message, read++); }));
  EXPECT_EQ(read, 100);
}

TEST_F(Senders, MSG_2_a_close_in_the_midst_of_several_threads_loses_nothing_that_was_accepted) {
  for (int round = 0; round < 20; ++round) {
    EventLoop home;
    const Channel<int> channel(static_cast<std::size_t>(1 + round % 4));
    std::atomic<int> sent = 0;
    int read = 0;
    {
      std::vector<std::jthread> threads;
      const Sender<int> closer = channel.remote(home);
      for (int thread = 0; thread < 3; ++thread) {
        threads.emplace_back([&, sender = channel.remote(home)] {
          while (sender.send(1)) {
            if (++sent == round && round % 2 == 1) closer.close();
          }
        });
      }
      home.run(each(home, channel, [&](Ctx, int) {
        if (++read > round) channel.close();
      }));
      threads.clear();
    }
    ASSERT_EQ(read, sent);
  }
}

TEST_F(Senders, MSG_2_a_senders_close_releases_those_that_wait_on_the_loop) {
  const Channel<int> channel(1);
  const Sender<int> sender = channel.remote(loop);
  channel.send(1);
  awaiting("a", channel.send(2));
  awaiting("b", sender.async_send(3));
  sender.close();
  EXPECT_TRUE(channel.is_closed());
  expect_run("b no, a done");
  EXPECT_EQ(channel.size(), 2U);
}

TEST_F(Senders, MSG_3_all_senders_share_one_bound_and_one_line) {
  const Channel<int> channel(2);
  const Sender<int> one = channel.remote(loop);
  const Sender<int> other = channel.remote(loop);
  EXPECT_TRUE(one.try_send(1) && channel.try_send(2));
  EXPECT_FALSE(one.try_send(0) || other.try_send(0) || channel.try_send(0));
  awaiting("a", other.async_send(3));
  awaiting("b", channel.send(4));
  awaiting("c", one.async_send(5));
  for (const char* released : {"a yes", "b done", "c yes"}) {
    EXPECT_TRUE(channel.try_receive());
    EXPECT_FALSE(one.try_send(0));
    expect_run(released);
  }
  EXPECT_EQ(channel.try_receive(), 4);
}

TEST_F(Senders, MSG_6_a_cancelled_async_send_sends_nothing_and_passes_its_room_on) {
  const Channel<int> channel(1);
  const Sender<int> sender = channel.remote(loop);
  awaiting("a", sender.async_send(1));
  const Job<> second = awaiting("b", sender.async_send(2));
  awaiting("c", with_timeout(1ms, sender.async_send(3)));
  awaiting("d", sender.async_send(4));
  expect_run("a yes, c none");
  EXPECT_EQ(channel.try_receive(), 1);
  second.cancel();
  expect_run("d yes");
  EXPECT_EQ(channel.try_receive(), 4);
  EXPECT_EQ(channel.size(), 0U);
}

TEST_F(Senders, MSG_6_async_send_feeds_a_loop_on_another_thread_in_order) {
  EventLoop home;
  const Channel<int> channel(2);
  const std::jthread other([sender = channel.remote(home)] {
    EventLoop away;
    away.run(spawn(away, [&](Ctx) -> Task<> {
      for (int message = 0; message < 300; ++message) co_await sender.async_send(message);
      sender.close();
    }));
  });
  int read = 0;
  home.run(each(home, channel, [&](Ctx, int message) { EXPECT_EQ(message, read++); }));
  EXPECT_EQ(read, 300);
}

TEST_F(Senders, MSG_6_async_send_gives_up_when_the_channels_loop_goes) {
  auto home = std::make_unique<EventLoop>();
  const Channel<int> channel(1);
  channel.send(1);
  awaiting("a", channel.remote(*home).async_send(2));
  home.reset();
  expect_run("a no");
}

TEST_F(Senders, MSG_7_a_timeout_reaches_offloaded_work_that_is_blocked_in_send) {
  EventLoop home;
  const Channel<int> channel(2);
  const Sender<int> sender = channel.remote(home);
  const Job<> job = spawn(home, {.timeout = 20ms}, [&](Ctx ctx) -> Task<> {
    co_await ctx.offload([&] {
      while (sender.send(1)) continue;
    });
  });
  home.run();
  expect_outcome(job, "Cancelled(timeout)");
  while (channel.try_receive()) continue;
  EXPECT_TRUE(sender.try_send(1) && sender.try_send(2));
}

TEST_F(Senders, MSG_7_a_waiting_reader_keeps_the_loop_running_only_while_there_is_a_sender) {
  const Channel<int> channel;
  const Job<> reader = awaiting("a", channel.receive());
  EXPECT_TRUE(loop.is_idle());
  Sender<int> sender = channel.remote(loop);
  loop.run();
  EXPECT_FALSE(loop.is_idle());
  sender = {};
  loop.run();
  EXPECT_TRUE(loop.is_idle());
}

}  // namespace sender_test
