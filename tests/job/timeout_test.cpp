#include <memory>
#include <optional>
#include <string>

#include "job/fixture.hpp"

namespace timeout_test {

using namespace job_fixture;

/// Like a read from a socket: it takes 5 ms to stop, and may get its data meanwhile.
class SlowStopWait final : public detail::Wait, detail::Timer {
 public:
  struct Request {
    using wait_type = SlowStopWait;
    bool gets_data;
  };
  explicit SlowStopWait(const Request& request) : gets_data_(request.gets_data) {}

  static bool start() { return true; }
  static void result() {}
  const char* what() const noexcept override { return "data"; }
  void interrupt() noexcept override { loop().arm(*this, 5ms); }
  bool has_result() const noexcept override { return gets_data_; }

 private:
  void expire() noexcept override { complete(); }
  bool gets_data_;
};

class WithTimeout : public JobTest {
 public:
  /// Gives `action` 10 ms, and logs the result with the time.
  Job<> limited(const Body& action) {
    return start({}, [this, action](Ctx ctx) -> Task<> {
      std::string result;
      try {
        result = co_await with_timeout(10ms, action(ctx)) ? "done" : "timeout";
      } catch (...) {
        result = caught();
      }
      log(result + " at " + std::to_string(loop.elapsed() / 1ms));
    });
  }
  Job<> reader(const Channel<int>& channel) {
    return start({}, [this, channel](Ctx) -> Task<> {
      const auto got = co_await with_timeout(10ms, channel.stream().next());
      log(got ? std::to_string(**got) : "timeout");
    });
  }
  Task<> hold_and_sleep() {
    const Tracked local(log, "local");
    co_await step(1s, "woke");
  }
};

TEST_F(WithTimeout, TMO_1_gives_the_value_or_the_error_and_leaves_no_timer) {
  EXPECT_EQ(loop.run(with_timeout(1s, acquire(5ms, "a")))->name(), "a");
  EXPECT_EQ(loop.run(with_timeout(0ms, [] { return 7; })), 7);
  limited(fails(3ms));
  expect_run("~a, boom at 8");
  EXPECT_EQ(loop.elapsed(), 8ms);
}

TEST_F(WithTimeout, TMO_2_stops_the_wait_destroys_the_locals_and_lets_the_job_go_on) {
  const auto job = limited([this](Ctx) { return hold_and_sleep(); });
  expect_run("~local, timeout at 10");
  expect_outcome(job, "Done()");
}

TEST_F(WithTimeout, TMO_2_a_job_that_was_awaited_runs_on_and_its_failure_is_answered) {
  limited(awaits(start({}, fails(20ms))));
  expect_run("timeout at 10, uncaught boom");
}

TEST_F(WithTimeout, TMO_3_a_value_of_the_same_instant_is_delivered_and_a_later_one_is_kept) {
  limited(sleeps(10ms));
  const Channel<int> channel;
  reader(channel);
  start({}, [&](Ctx) -> Task<> {
    co_await sleep(10ms);
    channel.send(1);
  });
  expect_run("done at 10, 1");

  reader(channel);
  expect_run("timeout");
  channel.send(2);
  reader(channel);
  expect_run("2");
}

TEST_F(WithTimeout, TMO_3_a_value_that_comes_while_the_wait_is_stopping_is_delivered) {
  limited([](Ctx) -> Task<> { co_await SlowStopWait::Request{true}; });
  limited([](Ctx) -> Task<> { co_await SlowStopWait::Request{false}; });
  expect_run("done at 15, timeout at 15");
}

TEST_F(WithTimeout, TMO_3_a_wait_that_cannot_stop_is_delivered_and_no_other_begins) {
  limited([this](Ctx) -> Task<> { co_await gate; });
  limited([this](Ctx) -> Task<> {
    co_await gate;
    log("through");
    co_await step(0ms, "next");
  });
  expect_after(20ms, "");
  gate.open();
  expect_run("done at 20, through, timeout at 20");
}

TEST_F(WithTimeout, TMO_4_join_and_uncancellable_deliver_late_and_a_loop_of_them_ends) {
  limited([this](Ctx ctx) -> Task<> {
    for (;;) log((co_await ctx.join(acquire(15ms, "a"), dispose(release()))).name());
  });
  expect_run("a, timeout at 15, release a, ~a");
  limited([this](Ctx ctx) -> Task<> {
    for (;;) co_await ctx.uncancellable(step(15ms, "whole"));
  });
  expect_run("whole, timeout at 30");
  limited([this](Ctx ctx) -> Task<> {
    for (;;) {
      const auto child = make({}, sleeps(15ms));
      co_await ctx.run(child);
      log("child");
    }
  });
  expect_run("child, timeout at 60");
}

TEST_F(WithTimeout, TMO_4_a_group_awaited_after_the_limit_fails_so_that_its_discards_run) {
  limited([this](Ctx ctx) -> Task<> {
    co_await ctx.join(sleep(15ms));
    const auto branch = make({}, [this](Ctx own) -> Task<> {
      own.on_discard(log.note("discard"));
      co_await sleep(1s);
    });
    co_await ctx.race(branch);
  });
  expect_run("discard, timeout at 15");
}

TEST_F(WithTimeout, TMO_4_an_abandoned_action_keeps_its_frames_and_its_value_is_released) {
  limited([this](Ctx ctx) -> Task<> {
    const Tracked local(log, "local");
    co_await ctx.abandonable(acquire(30ms, "a"), dispose(release()));
  });
  expect_after(29ms, "timeout at 10");
  expect_run("release a, ~a, ~local");
}

TEST_F(WithTimeout, TMO_5_a_cancellation_stops_action_and_body_and_delivers_nothing) {
  const auto job = limited([this](Ctx ctx) {
    ctx.start(watch(make(stubborn("child"), sleeps(5ms))));
    return hold_and_sleep();
  });
  const auto late = limited([this](Ctx) -> Task<> {
    co_await SlowStopWait::Request{true};
    log("data");
  });
  job.cancel();
  expect_after(12ms, "child Done(), ~local");
  late.cancel();
  expect_run("");
  expect_outcome(job, "Cancelled(manual)");
  expect_outcome(late, "Cancelled(manual)");
}

TEST_F(WithTimeout, TMO_5_an_action_that_cancels_its_job_stops_at_its_next_wait) {
  limited([this](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    gate.open();
    co_await gate;
    log("through");
  });
  expect_run("");
}

TEST_F(WithTimeout, TMO_5_it_bounds_a_join_and_a_cleanup_of_a_cancelled_job) {
  const auto job = start({}, [this](Ctx ctx) -> Task<> {
    const auto bounded = [this]() -> Task<> {
      log(co_await with_timeout(10ms, sleep(1s)) ? "done" : "timeout");
    };
    ctx.on_dispose(bounded);
    co_await ctx.join(bounded);
  });
  job.cancel();
  expect_run("timeout, timeout");
  EXPECT_EQ(loop.elapsed(), 20ms);
}

TEST_F(WithTimeout, TMO_6_limits_nest) {
  limited([this](Ctx) -> Task<> {
    log(co_await with_timeout(4ms, sleep(1s)) ? "done" : "inner timeout");
    log(co_await with_timeout(1s, hold_and_sleep()) ? "done" : "inner timeout");
  });
  expect_run("inner timeout, ~local, timeout at 10");
  limited([](Ctx) -> Task<> { co_await with_timeout(1s, SlowStopWait::Request{true}); });
  expect_run("done at 25");
}

TEST_F(WithTimeout, D_6_destroying_the_loop_stops_the_action) {
  auto other = std::make_unique<solo::testing::TestLoop>();
  const auto job = make({}, [this](Ctx) -> Task<> {
    co_await with_timeout(10ms, hold_and_sleep());
    log("went on");
  });
  job.start(*other);
  other.reset();
  expect_log("~local");
  expect_outcome(job, "Cancelled(shutdown)");
}

}  // namespace timeout_test
