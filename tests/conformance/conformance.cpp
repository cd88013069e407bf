// What every host must do. The timers are real, and no test depends on how long anything takes.
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "conformance/host.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace conformance {
namespace {

using namespace solo;
using namespace std::chrono_literals;
using support::Boom;
using support::Log;
using support::Tracked;

class Runner : public Controller<int> {
 public:
  using Body = Callback<Task<int>(Context<>)>;

  explicit Runner(Init init) : Controller(init, 0) {}

  Job<int> submit(Body body, EnqueueOptions<int> options = {}) {
    return enqueue(std::move(options), std::move(body));
  }
};
using Ctx = Runner::Context<>;

/// A host and a controller on it. Uncaught errors go to the log.
struct Stage {
  explicit Stage(const HostKind& kind) : host(kind.make()), runner(make<Runner>(host->loop())) {
    host->loop().on_uncaught([this](const Failed& error) { log("uncaught " + error.message()); });
  }
  /// Logs the event, and whether it happens anywhere but where the loop runs.
  void note(const std::string& event) {
    const bool is_home = support::thrown_by([this] { return runner->is_closed(); }) == "nothing";
    log(is_home ? event : event + " on a foreign thread");
  }

  Log log;
  std::unique_ptr<Host> host;
  Owned<Runner> runner;
};

TEST_P(Conformance, runs_turns_before_timers_and_timers_in_order) {
  Stage stage(GetParam());
  for (const int delay : {60, 0, 30}) {
    spawn(stage.host->loop(), [&stage, delay](JobContext) -> Task<> {
      const TimePoint start = Clock::now();
      co_await solo::sleep(std::chrono::milliseconds(delay));
      EXPECT_GE(Clock::now() - start, std::chrono::milliseconds(delay));
      stage.log(std::to_string(delay));
    });
  }
  stage.host->loop().post([&] { stage.log("turn"); });
  EXPECT_EQ(stage.log.take(), "");
  stage.host->run();
  const std::string order = stage.log.take();
  EXPECT_TRUE(order.starts_with("turn, 0, ") && order.size() == 15) << order;
}

TEST_P(Conformance, an_earlier_timer_overtakes_and_a_removed_one_holds_nothing_up) {
  Stage stage(GetParam());
  const auto parked = stage.runner->submit([](Ctx) -> Task<int> {
    co_await solo::sleep(1h);
    co_return 0;
  });
  stage.host->after(2ms, [&] {
    spawn(stage.host->loop(), [&](JobContext) -> Task<> {
      co_await solo::sleep(1ms);
      parked.cancel();
    });
  });
  stage.host->run();
  EXPECT_EQ(parked.outcome_text(), "Cancelled(manual)");
}

TEST_P(Conformance, keeps_running_for_calls_from_another_thread) {
  Stage stage(GetParam());
  int sum = 0;
  std::jthread caller([&sum, remote = stage.runner.remote(),
                       alive = KeepAlive(stage.host->loop())] {
    for (int i = 1; i <= 100; ++i) {
      sum += remote
                 .call(
                     &Runner::submit, [i](Ctx) -> Task<int> { co_return i; }, EnqueueOptions<int>())
                 .get();
    }
  });
  stage.host->run();
  caller.join();
  EXPECT_EQ(sum, 5050);
}

TEST_P(Conformance, offloaded_work_runs_elsewhere_and_the_body_goes_on_at_home) {
  Stage stage(GetParam());
  const auto job = stage.runner->submit([&](Ctx ctx) -> Task<int> {
    co_await ctx.offload([&] { stage.note("work"); });
    stage.note("body");
    co_return 1;
  });
  stage.host->run();
  EXPECT_EQ(stage.log.take(), "work on a foreign thread, body");
  EXPECT_EQ(job.outcome_text(), "Done(1)");
}

TEST_P(Conformance, D_10_blocking_on_the_loops_own_work_is_an_error) {
  Stage stage(GetParam());
  const auto remote = stage.runner.remote();
  const auto block = [&] {
    stage.log(support::thrown_by([&] { return remote.call(&Runner::is_closed).get(); }));
  };
  stage.host->loop().post(block);
  stage.host->after(20ms, block);
  stage.host->run();
  EXPECT_EQ(stage.log.take(), "Deadlock, Deadlock");
}

TEST_P(Conformance, F_10_an_error_goes_to_the_handler_and_not_into_the_host) {
  Stage stage(GetParam());
  stage.runner->submit([](Ctx) -> Task<int> { throw Boom("job"); });
  stage.host->loop().post([] { throw Boom("posted"); });
  const auto next = stage.runner->submit([](Ctx) -> Task<int> { co_return 2; });
  stage.host->run();
  EXPECT_EQ(stage.log.take(), "uncaught posted, uncaught job");
  EXPECT_EQ(next.outcome_text(), "Done(2)");
}

TEST_P(Conformance, F_3_the_loop_goes_away_with_work_pending) {
  for (const bool controller_first : {true, false}) {
    Stage stage(GetParam());
    const auto root = stage.runner->submit([&](Ctx ctx) -> Task<int> {
      const Tracked local(stage.log, "parent");
      ctx.on_dispose([]() -> Task<> { co_await solo::sleep(1h); });
      ctx.start(ctx.child([&](Ctx) -> Task<> {
        const Tracked inner(stage.log, "child");
        stage.host->stop();
        for (;;) co_await yield();
      }));
      co_await solo::sleep(1h);
      co_return 0;
    });
    const auto queued = stage.runner->submit([](Ctx) -> Task<int> { co_return 1; });
    const auto remote = root.remote();
    stage.host->run();
    EXPECT_EQ(stage.log.take(), "");

    if (controller_first) stage.runner.reset();
    stage.host.reset();
    stage.runner.reset();
    const std::string events = stage.log.take();
    EXPECT_TRUE(events.starts_with("~child, ~parent, uncaught the loop was destroyed")) << events;
    EXPECT_EQ(root.outcome_text(), "Cancelled(closed)");
    EXPECT_EQ(queued.outcome_text(), "Cancelled(closed)");
    EXPECT_TRUE(remote.wait().is_cancelled());
  }
}

TEST_P(Conformance, F_4_the_wake_up_comes_from_another_thread) {
  const std::vector<std::pair<std::string, std::string>> endings{
      {"Done(7)", "keep_while, listener, body, local, cleanup"},
      {"Failed(boom)", "keep_while, local, cleanup"},
      {"Cancelled(timeout)", "keep_while, local, cleanup"},
      {"Cancelled(manual)", "keep_while, local, cleanup"}};
  for (const auto& [outcome, events] : endings) {
    Stage stage(GetParam());
    const auto subscription = stage.runner->subscribe([&] { stage.note("listener"); });
    std::jthread device;
    std::jthread third;
    RemoteJob<int> remote;
    const auto ask_device = [&, &ending = outcome](const Completer<int>& reply) {
      device = std::jthread([&ending, reply](const std::stop_token& stop) {
        if (ending == "Done(7)") reply(7);
        if (ending == "Failed(boom)") reply.fail(Boom());
        while (!stop.stop_requested()) std::this_thread::sleep_for(1ms);
      });
      if (ending == "Cancelled(manual)") third = std::jthread([&] { remote.cancel(); });
    };
    const auto job = stage.runner->submit(
        [&](Ctx ctx) -> Task<int> {
          ctx.on_dispose([&] { stage.note("cleanup"); });
          const std::shared_ptr<void> local(nullptr, [&](void*) { stage.note("local"); });
          const int value = co_await from_callback<int>(ask_device);
          ctx.set_state(value);
          stage.note("body");
          co_return value;
        },
        {.timeout = outcome == "Cancelled(timeout)" ? 5ms : 1h,
         .keep_while = [&](int) { return stage.note("keep_while"), true; }});
    job.ignore_failure();
    remote = job.remote();
    stage.host->run();
    EXPECT_EQ(job.outcome_text(), outcome);
    EXPECT_EQ(stage.log.take(), events);
  }
}

/// A thread that does what it is handed.
class Worker {
 public:
  void hand(Callback<void()> work) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    has_work_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      auto taken = std::exchange(queue_, {});
      lock.unlock();
      for (auto& work : taken) std::exchange(work, nullptr)();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::vector<Callback<void()>> queue_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

/// Rounds of F-5 on one controller. Each queues the next as it starts.
struct Races {
  void queue_round() {
    const auto job = runner->submit([this](Ctx ctx) -> Task<int> {
      const Job<int> self = next;
      if (--left > 0) queue_round();
      ctx.on_dispose([this] { ++cleanups; });
      const auto race = [&](const Completer<int>& reply) {
        completing.hand([reply] { reply(1); });
        cancelling.hand([remote = self.remote()] { remote.cancel(); });
      };
      const int value = co_await from_callback<int>(race);
      ++resumed;
      co_return value;
    });
    job.when_finished([this](const Outcome<int>& end) { ++(end.is_done() ? done : cancelled); });
    next = job;
  }

  Owned<Runner> runner;
  Worker& completing;
  Worker& cancelling;
  int left;
  Job<int> next{};
  int resumed = 0;
  int cleanups = 0;
  int done = 0;
  int cancelled = 0;
};

TEST_P(Conformance, F_5_cancel_races_completion) {
  constexpr int controllers = 200;
  constexpr int rounds = 500;
  Stage stage(GetParam());
  Worker completing;
  Worker cancelling;
  std::vector<Races> all;
  for (int i = 0; i < controllers; ++i) {
    all.push_back({make<Runner>(stage.host->loop()), completing, cancelling, rounds});
  }
  for (Races& races : all) races.queue_round();
  stage.host->run();
  for (const Races& races : all) {
    ASSERT_EQ(races.done + races.cancelled, rounds);
    // A late cancel that reached the next job would have kept that from registering its cleanup.
    ASSERT_EQ(races.cleanups, rounds);
    ASSERT_GE(races.resumed, races.done);
    ASSERT_LE(races.resumed, rounds);
  }
  EXPECT_EQ(stage.log.take(), "");
}

TEST_P(Conformance, F_11_a_polling_job_lets_a_host_timer_fire) {
  Stage stage(GetParam());
  bool flag = false;
  const auto job = stage.runner->submit([&](Ctx) -> Task<int> {
    while (!flag) co_await yield();
    co_return 1;
  });
  stage.host->after(50ms, [&] { flag = true; });
  stage.host->run();
  EXPECT_EQ(job.outcome_text(), "Done(1)");
}

TEST_P(Conformance, F_11_an_endless_succession_of_jobs_lets_the_host_close_it) {
  Stage stage(GetParam());
  Job<int> latest;
  Runner::Body succeed;
  succeed = [&](Ctx) -> Task<int> {
    latest = stage.runner->submit(succeed);
    co_return 0;
  };
  latest = stage.runner->submit(succeed);
  stage.host->after(50ms, [&] { stage.runner->close(); });
  stage.host->run();
  EXPECT_EQ(latest.outcome_text(), "Cancelled(closed)");
  EXPECT_TRUE(stage.runner->is_finished());
}

}  // namespace
}  // namespace conformance
