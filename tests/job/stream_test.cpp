#include "job/fixture.hpp"

namespace stream_test {

using namespace job_fixture;

class Streams : public JobTest {
 public:
  using OnEvent = Callback<Task<>(Ctx, int)>;

  /// Logs each event as it begins, and takes `span` over it.
  OnEvent handle(Duration span = 0ms) {
    return [=, this](Ctx, int event) -> Task<> {
      log(std::to_string(event));
      if (span != 0ms) co_await step(span, "handled");
    };
  }
  Stream<int> count(int last, Duration pause) {
    const Tracked local(log, "generator");
    for (int event = 1; event <= last; ++event) {
      co_yield event;
      if (pause != 0ms) co_await sleep(pause);
    }
  }
  /// Starts a job that sends the numbers up to `last`, and logs each once there is room for it.
  Job<> send_up_to(const Channel<int>& channel, int last) {
    return start({}, [=, this](Ctx) -> Task<> {
      for (int message = 1; message <= last; ++message) {
        co_await channel.send(message);
        log("sent " + std::to_string(message));
      }
    });
  }
};

/// A source as an adapter writes one, whose two ends may fail.
struct Wire {
  Wire(Log& events, bool connects) : log(events), can_connect(connects) {}
  void subscribe(Loop& /*loop*/) const {
    if (!can_connect) throw Boom("no line");
  }
  void unsubscribe() const {
    log("unsubscribed");
    throw Boom("teardown");
  }
  static Task<std::optional<int>> next() {
    co_await sleep(1ms);
    co_return 1;
  }

  Log& log;
  bool can_connect;
};

TEST_F(Streams, STR_1_STR_2_STR_3_events_come_in_order_one_at_a_time_until_the_stream_ends) {
  watch(start({.key = "parent"}, lends(0ms)));
  const Job<> child = watch(kept->each({.key = "each"}, count(2, 0ms), handle(5ms)));
  EXPECT_TRUE(child.is_child());
  expect_log("1");
  expect_run("handled, 2, handled, ~generator, each Done(), parent Done()");
}

TEST_F(Streams, STR_1_STR_3_the_first_error_fails_the_child_which_is_unobserved) {
  const auto faulty = []() -> Stream<int> {
    co_yield 1;
    throw Boom("stream's");
  };
  start({}, lends(10ms));
  kept->each(faulty, handle());
  expect_after(1ms, "1, uncaught stream's");
  kept->each(count(9, 0ms), OnEvent([](Ctx, int) { return fail(1ms, "callback's"); }));
  expect_after(1ms, "~generator, uncaught callback's");
  kept->each(make_stream<Wire>(log, false), handle());
  expect_after(1ms, "uncaught no line");
  watch(kept->each({.key = "a"}, count(9, 0ms), [](Ctx, int) { throw Cancelled("enough"); }));
  expect_run("a Cancelled(body: enough), ~generator");
}

TEST_F(Streams, STR_4_STR_5_acceptance_unsubscribes_at_once_and_a_joined_step_plays_out) {
  watch(start({.key = "parent"}, lends(20ms)));
  const OnEvent joins = [&](Ctx child, int) { return child.join(step(10ms, "handled")); };
  const Job<> child = kept->each({.key = "a"}, make_stream<Wire>(log, true), joins);
  loop.advance(5ms);
  watch(child).cancel();
  expect_log("unsubscribed, uncaught teardown");
  expect_run("handled, a Cancelled(manual), parent Done()");
}

TEST_F(Streams, STR_6_STR_7_a_root_each_starts_in_the_call_and_keeps_registrations_to_its_end) {
  each(loop, seen("a"), count(2, 1ms), OnEvent([&](Ctx ctx, int) {
         ctx.on_dispose(log.note("cleanup"));
         return step(0ms, "event");
       }));
  expect_log("start a");
  expect_run("event, event, ~generator, cleanup, cleanup, finish a Done()");
}

TEST_F(Streams, D_1_a_generator_stops_with_the_job_that_reads_it) {
  const Stream<int> stream = count(9, 1s);
  each(loop, stream, handle()).cancel();
  expect_run("1, ~generator");
  log_thrown([&] { loop.run(stream.next()); });
  expect_log("StateError");
}

TEST_F(Streams, a_stream_has_one_consumer_and_next_reads_it_by_hand) {
  const Stream<int> stream = count(1, 0ms);
  EXPECT_TRUE(loop.run(stream.next()) == 1);
  EXPECT_FALSE(loop.run(stream.next()) || loop.run(stream.next()));
  start({}, awaits(each(loop, stream, handle())));
  expect_run("~generator, caught StateError");
}

TEST_F(Streams, D_12_a_stream_that_is_always_ready_lets_other_work_run) {
  const auto endless = []() -> Stream<int> {
    for (;;) co_yield 1;
  };
  const Job<> job = each(loop, endless, [](Ctx, int) {});
  loop.post([&] { job.cancel(); });
  loop.run();
  expect_outcome(job, "Cancelled(manual)");
}

TEST_F(Streams, STR_2_a_channel_keeps_what_was_sent_before_its_reader_came_and_its_end) {
  const Channel<int> channel;
  channel.send(1);
  channel.send(2);
  channel.fail(Boom());
  channel.close();
  EXPECT_TRUE(channel.is_closed() && channel.size() == 2 && !channel.try_send(3));
  log_thrown([&] { channel.send(3); });
  log_thrown([] { Channel<int>(0); });
  each(loop, channel, handle());
  expect_run("StateError, ArgumentError, 1, 2, uncaught boom");
}

TEST_F(Streams, a_channel_closes_when_its_last_copy_is_gone) {
  std::optional<Channel<int>> channel(std::in_place);
  watch(each(loop, {.key = "reader"}, *channel, handle()));
  send_up_to(*channel, 1);
  expect_run("sent 1, 1");
  channel.reset();
  expect_run("reader Done()");
}

TEST_F(Streams, a_bounded_channel_holds_the_sender_back) {
  const Channel<int> channel(1);
  send_up_to(channel, 3);
  expect_run("sent 1");
  EXPECT_FALSE(channel.try_send(9));
  each(loop, channel, handle(10ms));
  expect_after(9ms, "1, sent 2");
  expect_run("handled, 2, sent 3, handled, 3, handled");
}

TEST_F(Streams, D_1_a_cancelled_reader_loses_no_message_and_a_cancelled_sender_withdraws_its_own) {
  const Channel<int> channel(1);
  const Job<> first = each(loop, channel, handle(1ms));
  each(loop, channel, handle());
  send_up_to(channel, 2).cancel();
  first.cancel();
  expect_run("sent 1, 1");
}

struct Parcel {
  Tracked content;
};

TEST_F(Streams, events_may_be_move_only) {
  const auto parcels = [&]() -> Stream<Parcel> {
    Parcel parcel{Tracked(log, "x")};
    co_yield moved(parcel);
  };
  const Channel<Parcel> channel;
  each(loop, parcels, [&](Ctx, Parcel parcel) { channel.send(std::move(parcel)); });
  log(loop.run(channel.stream().next())->content.name());
  expect_log("x, ~x");
}

TEST_F(Streams, STR_3_a_failing_callback_unsubscribes) {
  each(loop, make_stream<Wire>(log, true), [](Ctx, int) { throw Boom(); });
  expect_run("unsubscribed, uncaught teardown, uncaught boom");
}

TEST_F(Streams, each_message_goes_to_one_reader_and_the_end_to_all) {
  const Channel<int> channel;
  watch(each(loop, {.key = "a"}, channel, handle(10ms)));
  watch(each(loop, {.key = "b"}, channel, handle(10ms)));
  channel.send(1);
  channel.send(2);
  expect_run("1, 2, handled, handled");
  EXPECT_EQ(channel.size(), 0U);
  channel.close();
  expect_run("a Done(), b Done()");
}

TEST_F(Streams, D_1_those_waiting_on_a_channel_stop_at_once_or_go_on_when_it_is_gone) {
  std::optional<Channel<int>> channel(std::in_place, 1);
  const auto reader = each(loop, *channel, handle());
  reader.cancel();
  const auto sender = send_up_to(*channel, 2);
  sender.cancel();
  expect_run("sent 1");
  EXPECT_TRUE(reader.is_finished() && sender.is_finished());
  watch(start({.key = "a"}, [sending = channel->send(3)](Ctx) { return sending; }));
  expect_run("");
  channel.reset();
  expect_run("a Done()");
}

TEST_F(Streams, STR_2_a_message_that_waited_for_room_reaches_a_reader_that_waited_too) {
  const Channel<int> channel(1);
  const auto read_one = [&](Ctx) -> Task<> {
    const std::optional<int> message = co_await channel.stream().next();
    log(std::to_string(message.value()));
  };
  start({}, read_one);
  start({}, read_one);
  channel.send(1);
  channel.send(2);
  expect_run("1, 2");
}

}  // namespace stream_test
