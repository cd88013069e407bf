#include <atomic>
#include <memory>
#include <thread>

#include "waits/fixture.hpp"

namespace custom_wait_test {

using namespace waits_fixture;

// [wait]
/// A lock that jobs get in the order in which they asked.
class Turnstile {
 public:
  class Entering {
   public:
    explicit Entering(solo::WaitQueue& queue) : queue_(&queue) {}

    const char* what() const noexcept { return "the turnstile"; }
    bool ready(solo::Waker& waker) { return queue_->admits(place_, waker); }
    void take() { queue_->use_up(place_); }

   private:
    solo::WaitQueue* queue_;
    solo::WaitQueue::Place place_;
  };

  Entering enter() { return Entering(queue_); }  // co_await turnstile.enter();
  void leave() { queue_.set_available(1); }

 private:
  solo::WaitQueue queue_{1};
};
// [/wait]

// [source]
class Countdown {
 public:
  explicit Countdown(int from) : left_(from) {}

  solo::Task<std::optional<int>> next() {
    if (left_ == 0) co_return std::nullopt;
    co_await solo::sleep(1s);
    co_return left_--;
  }

 private:
  int left_;
};

solo::Stream<int> countdown(int from) { return solo::make_stream<Countdown>(from); }
// [/source]

/// A wait whose members are the test's.
class Scripted {
 public:
  Scripted(Log& events, Callback<bool(Waker&)> on_ready, Callback<StopResult(Waker&)> on_stop = {})
      : log_(&events), ready_(std::move(on_ready)), stop_(std::move(on_stop)) {}

  static const char* what() noexcept { return "a script"; }
  bool ready(Waker& waker) { return ready_(waker); }
  StopResult stop(Waker& waker) noexcept { return stop_ ? stop_(waker) : StopResult::stopped; }
  int take() {
    (*log_)("take");
    if (is_failing) throw Boom("late");
    return 7;
  }

  bool is_failing = false;

 private:
  Log* log_;
  Callback<bool(Waker&)> ready_;
  Callback<StopResult(Waker&)> stop_;
};

class CustomWaits : public WaitsTest {
 public:
  /// Ready while `flag` is set. It leaves its waker in `waker`.
  Scripted flag_wait() {
    return {log, [this](Waker& given) {
              waker = &given;
              return flag;
            }};
  }
  /// An operation that takes 5 ms to stop, and then answers `answer`.
  Scripted slow_to_stop(StopResult answer) {
    return {log, [](Waker&) { return false; },
            [answer, end = std::optional<TimePoint>()](Waker& given) mutable {
              if (!end) end = given.now() + 5ms;
              return given.reached(*end) ? answer : StopResult::pending;
            }};
  }

  bool flag = false;
  Waker* waker = nullptr;
};

TEST_F(CustomWaits, WAI_1_it_is_asked_again_after_a_wake_and_taken_only_while_it_is_ready) {
  awaiting("a", flag_wait());
  flag = true;
  waker->wake();
  flag = false;
  expect_run("");
  flag = true;
  expect_run("");
  waker->wake();
  expect_run("take, a 7");
}

TEST_F(CustomWaits, WAI_1_nothing_comes_between_ready_and_the_body_however_long_it_stays_ready) {
  int others = 0;
  int others_when_asked = 0;
  const Job<> rival = start({}, [&](Ctx) -> Task<> {
    for (;; ++others) co_await yield();
  });
  const Scripted always(log, [&](Waker&) { return others_when_asked = others, true; });
  loop.run(start({}, [&](Ctx) -> Task<> {
    for (int round = 0; round < 5000; ++round) {
      co_await always;
      if (others != others_when_asked) throw Boom("a turn came between");
      co_await with_timeout(1s, always);
      if (others != others_when_asked) throw Boom("a turn came before with_timeout's result");
    }
  }));
  rival.cancel();
  loop.run();
  log.take();
}

TEST_F(CustomWaits, WAI_2_a_cancelled_wait_is_not_taken_even_if_it_was_woken) {
  const Job<> job = watch(awaiting("a", flag_wait()));
  flag = true;
  waker->wake();
  job.cancel();
  expect_run("a Cancelled(manual)");
}

TEST_F(CustomWaits, WAI_2_an_error_of_ready_or_take_is_thrown_into_the_body) {
  awaiting("a", Scripted(log, [](Waker&) -> bool { throw Boom(); }));
  Scripted failing(log, [](Waker&) { return true; });
  failing.is_failing = true;
  awaiting("b", failing);
  expect_log("a caught boom, take, b caught late");
}

TEST_F(CustomWaits, WAI_3_the_body_stops_once_the_operation_has) {
  watch(awaiting("a", slow_to_stop(StopResult::stopped))).cancel();
  expect_after(4ms, "");
  expect_after(1ms, "a Cancelled(manual)");
}

TEST_F(CustomWaits, WAI_3_a_late_result_is_delivered_past_a_timeout_and_a_late_error_is_covered) {
  awaiting("a", with_timeout(1ms, slow_to_stop(StopResult::too_late)));
  awaiting("b", with_timeout(2ms, slow_to_stop(StopResult::stopped)));
  expect_run("take, a 7, b none");

  Scripted failing = slow_to_stop(StopResult::too_late);
  failing.is_failing = true;
  awaiting("c", failing).cancel();
  expect_run("take, uncaught late");
}

TEST_F(CustomWaits, WAI_3_the_end_of_the_loop_does_not_wait_for_an_operation_to_stop) {
  std::optional<solo::testing::TestLoop> other(std::in_place);
  const Job<> job = spawn(*other, [&](Ctx) -> Task<> {
    co_await as_wait(with_timeout(1h, slow_to_stop(StopResult::stopped)));
  });
  other->advance(1ms);
  other.reset();
  EXPECT_TRUE(job.is_cancelled() && job.is_finished());
}

TEST_F(CustomWaits, WAI_4_the_earliest_deadline_wakes_it_and_no_timer_is_left) {
  const TimePoint start = loop.now();
  awaiting("a", Scripted(log, [=](Waker& given) {
             return given.reached(start + 1h) || given.reached(start + 5ms);
           }));
  expect_run("take, a 7");
  EXPECT_EQ(loop.elapsed(), 5ms);
}

TEST_F(CustomWaits, WAI_5_another_thread_wakes_it_through_a_handle_that_may_outlive_the_loop) {
  std::atomic<bool> is_done = false;
  RemoteWaker kept_handle;
  std::string misuse;
  {
    EventLoop home;
    std::jthread other;
    const Scripted wait(log, [&](Waker& given) {
      if (other.joinable()) return is_done.load();
      kept_handle = given.remote();
      other = std::jthread([&, handle = kept_handle] {
        misuse = thrown_by([&] { given.wake(); });
        is_done = true;
        handle.wake();
      });
      return false;
    });
    EXPECT_EQ(home.run(wait), 7);
    EXPECT_TRUE(home.is_idle());
  }
  kept_handle.wake();
  expect_log("take");
  EXPECT_EQ(misuse, "WrongThread");
}

TEST_F(CustomWaits, WAI_6_a_queue_serves_in_order_and_a_turn_that_is_not_used_passes_on) {
  Turnstile turnstile;
  awaiting("a", turnstile.enter());
  const Job<> second = awaiting("b", turnstile.enter());
  awaiting("c", turnstile.enter());
  expect_run("a done");
  turnstile.leave();
  awaiting("d", turnstile.enter());
  second.cancel();
  expect_run("c done");
  turnstile.leave();
  expect_run("d done");
}

TEST_F(CustomWaits, WAI_6_those_in_a_queue_that_is_destroyed_get_an_error) {
  auto turnstile = std::make_unique<Turnstile>();
  awaiting("a", turnstile->enter());
  awaiting("b", turnstile->enter());
  awaiting("c", turnstile->enter()).cancel();
  turnstile.reset();
  expect_run("a done, b caught a WaitQueue was destroyed while a job waited in it");
}

TEST_F(CustomWaits, WAI_6_a_queue_refuses_other_threads) {
  Turnstile turnstile;
  awaiting("a", turnstile.enter());
  std::jthread([&] { log_thrown([&] { turnstile.leave(); }); }).join();
  expect_log("a done, WrongThread");
}

TEST_F(CustomWaits, WAI_7_any_awaitable_becomes_a_wait_that_stops_with_its_job) {
  awaiting("a", as_wait(step(1ms, "stepped")));
  awaiting("b", as_wait(fail(2ms)));
  awaiting("c", as_wait(sleep(3ms)));
  awaiting("d", as_wait(step(4ms, "never"))).cancel();
  expect_run("stepped, a done, b caught boom, c done");
}

TEST_F(CustomWaits, WAI_7_a_cancellation_from_the_first_step_stops_it_at_its_next_wait) {
  const Channel<int> channel;
  channel.send(1);
  const auto cancels_itself = [&](Ctx ctx) -> Task<> {
    ctx.job().cancel();
    co_await channel.receive();
  };
  watch(start({.key = "a"}, [&](Ctx ctx) -> Task<> { co_await as_wait(cancels_itself(ctx)); }));
  expect_run("a Cancelled(manual)");
  EXPECT_EQ(channel.size(), 1U);
}

TEST_F(CustomWaits, WAI_8_a_source_of_ones_own_outlasts_a_reader_that_stops) {
  const Stream<int> stream = countdown(2);
  awaiting("a", with_timeout(1ms, stream.next()));
  expect_run("a none");
  for (int read = 0; read < 3; ++read) log(text_of(loop.run(stream.next())));
  expect_log("2, 1, none");
}

}  // namespace custom_wait_test
