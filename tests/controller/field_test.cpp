// Situations that hurt the users of comparable libraries.

#include "fixture.hpp"

namespace field_test {

using namespace controller_fixture;
using Field = ControllerTest;

TEST_F(Field, F_7_a_listener_that_unsubscribes_itself_keeps_its_captures_until_it_returns) {
  Subscription a;
  a = c->subscribe([&, tracked = Tracked(log, "captures")] {
    a.cancel();
    log("still " + tracked.name());
  });
  const auto b = listen("B");
  const auto last = listen("C");
  set(1);
  set(2);
  expect_log("still captures, ~captures, B 1, C 1, B 2, C 2");
}

TEST_F(Field, F_7_a_listener_may_enqueue_and_close) {
  const auto a = listen("A", [&](const State& state) {
    text(state) == "1" ? static_cast<void>(add({.key = "a"})) : watch(c->close(), "closed");
  });
  const auto b = listen("B");
  set(1);
  expect_log("A 1, B 1");
  expect_after(0ms, "+a");
  set(2);
  expect_run("A 2, B 2, closed");
}

TEST_F(Field, F_9_a_resource_is_delivered_or_closed_at_whichever_turn_the_parent_is_stopped) {
  int opens = 0;
  int closes = 0;
  int delivered = 0;
  const auto close = [&](int) -> Task<> {
    co_await sleep(1ms);
    ++closes;
  };
  const auto balanced = [&] { expect(opens == closes + delivered); };
  for (int round = 0; round < 24; ++round) {
    set(0);
    const auto open = job({}, [&](Ctx ctx) -> Task<int> {
      // The open cannot be stopped, so the child answers for the device until it ends Done.
      const auto device = [&]() -> Task<int> {
        co_await yield();
        co_return ++opens;
      };
      co_return std::move(co_await ctx.join(device, discard(close)));
    });
    const auto parent = add<Ready>({}, [&](ReadyCtx ctx) -> Task<> {
      int& device = co_await ctx.run(open, dispose(close));
      if (ctx.disown(device)) ++delivered;
    });
    parent.when_finished(balanced);
    add({}, [&](Ctx) { balanced(); });
    spawn(loop, [&](JobContext) -> Task<> {
      for (int turn = 0; turn < round / 2; ++turn) co_await yield();
      round % 2 == 0 ? set(Off{}) : static_cast<void>(parent.cancel());
    });
    expect_run("");
  }
  expect(opens == 24 && closes >= 4 && delivered >= 4);
}

TEST_F(Field, F_9_a_value_that_a_cancellation_overtakes_is_closed_once_by_child_or_parent) {
  for (const bool has_own_discard : {false, true}) {
    for (const bool stops_parent : {false, true}) {
      const auto open = job({}, [&](Ctx ctx) {
        if (has_own_discard) ctx.on_discard([&] { log("child closed 7"); });
        ctx.on_dispose([]() -> Task<> { co_await sleep(2ms); });
        return 7;
      });
      const auto close = [&](int device) { log("parent closed " + std::to_string(device)); };
      const auto parent = add({}, [&](Ctx ctx) -> Task<> {
        co_await ctx.run(open, discard(close));
        log("delivered");
      });
      loop.advance(1ms);
      stops_parent ? parent.cancel() : open.cancel();
      expect_run(has_own_discard ? "child closed 7" : "parent closed 7");
    }
  }
}

TEST_F(Field, F_10_every_error_that_nobody_awaits_is_answered_for_once) {
  loop.on_unanswered([&](const AnyJob& from, const Failed& failure) {
    const int* number = failure.get_if<int>();
    log(name(from) + " " + (number != nullptr ? std::to_string(*number) : failure.message()));
  });
  add({.key = "body"}, fails());
  add({}, starts(job({.key = "child"}, fails())));
  add({.key = "cleanup"}, [](Ctx ctx) { ctx.on_dispose(throws("boom")); });
  add({.key = "cancelled", .timeout = 1ms}, fails_regardless());
  add({.key = "odd"}, [](Ctx) { throw 42; });
  add({.key = "no error", .timeout = 1ms}, sleeps());
  const auto last = add({}, sleeps());
  expect_run("body boom, child boom, cleanup boom, cancelled boom, odd 42");
  expect_outcome(last, "Done()");
}

TEST_F(Field, F_10_D_11_with_no_handler_the_error_goes_to_standard_error) {
  EventLoop host;
  c = solo::make<Open>(host);
  add({.key = "save"}, [](Ctx) { throw Boom(); });
  ::testing::internal::CaptureStderr();
  host.run();
  const std::string report = ::testing::internal::GetCapturedStderr();
  expect(report.starts_with("solo: uncaught error: boom\n  in Job(save), made at "));
}

/// Endless work on the built-in loop. A timer with no delay shows starvation as well as a longer
/// one, and takes no time.
class Starving : public ControllerTest {
 public:
  Starving() { c = solo::make<Open>(host); }
  void on_timer(Callback<void()> action) {
    spawn(host, [action](JobContext) -> Task<> {
      co_await sleep();
      action();
    });
  }
  void submit_successors() {
    c->enqueue([this](Ctx) {
      ++runs_so_far;
      submit_successors();
    });
  }
  int runs_so_far = 0;
  EventLoop host;
};

TEST_F(Starving, F_11_D_12_a_job_that_polls_does_not_keep_a_timer_from_setting_its_flag) {
  bool flag = false;
  on_timer([&] { flag = true; });
  const auto polls = add({}, [&](Ctx) -> Task<> {
    while (!flag && ++runs_so_far < 10'000) co_await yield();
  });
  host.run(polls);
  expect(flag && runs_so_far <= 2048);
}

TEST_F(Starving, F_11_D_12_one_poll_is_bounded_and_the_host_can_stop_an_endless_succession) {
  submit_successors();
  expect(host.poll() && runs_so_far > 0 && runs_so_far <= 1024);
  on_timer([&] { c->cancel_all(); });
  host.run();
  expect(runs_so_far <= 4096);
  submit_successors();
  expect(host.poll());
  host.run(c->close());
  expect(!host.poll());
}

TEST_F(Starving, F_11_D_12_one_poll_is_bounded_when_every_job_is_refused_and_retried) {
  Callback<void()> retry = [&] {
    if (++runs_so_far > 100'000 || c->is_closed()) return;
    add({.can_start = below(0)}).when_cancelled([&] { retry(); });
  };
  retry();
  expect(host.poll() && runs_so_far <= 4096);
  c->close();
}

TEST_F(Field, F_14_nothing_cuts_a_cleanup_short_or_gets_past_it) {
  const auto motor = watch(add({.key = "move"}, cleans(100ms)));
  expect_after(10ms, "");
  watch(add({.key = "move", .policy = Policy::restart}));
  expect_after(10ms, "");
  outside(end_of(motor.cancel()));
  expect_after(10ms, "");
  watch(c->close(), "closed");
  expect_after(69ms, "move Cancelled(closed)");
  expect_after(1ms, "cleaned, move Cancelled(replaced), closed, got it");
}

TEST_F(Field, F_16_a_sibling_s_cancellation_or_cleanup_error_does_not_hide_the_real_error) {
  const auto failing = job({}, fails(50ms, "real"));
  const auto sibling = job({.key = "sibling"}, [](Ctx ctx) -> Task<> {
    ctx.on_dispose([] { return fail(5ms, "cleanup"); });
    co_await sleep(1h);
  });
  add({.timeout = 30s}, [&](Ctx ctx) -> Task<> {
    try {
      co_await ctx.run_all(sibling, failing);
    } catch (const Boom& error) {
      log(error.what());
    }
  });
  expect_run("answer sibling cleanup, real");
  expect(loop.elapsed() == 55ms);
}

}  // namespace field_test
