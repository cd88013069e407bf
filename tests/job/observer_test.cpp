#include "job/fixture.hpp"

namespace observer_test {

using namespace job_fixture;
using Observers = JobTest;

struct Thrower final : JobObserver {
  void on_start(const AnyJob& job) override {
    job.cancel();
    throw Boom("on_start");
  }
  void on_finish(const AnyJob& /*job*/) override { throw Cancelled(); }
  void on_log(const AnyJob& /*job*/, const LogMessage& /*message*/) override {
    throw Boom("on_log");
  }
};

TEST_F(Observers, OBS_1_on_start_only_if_the_body_runs_and_on_finish_always) {
  make(seen("a"), sleeps(1ms)).cancel();
  start(seen("b"), sleeps(1ms)).cancel();
  expect_log("finish a Cancelled(manual), start b");
  expect_run("finish b Cancelled(manual)");
}

TEST_F(Observers, OBS_2_a_child_with_an_observer_of_its_own_keeps_it) {
  start(seen("a"), runs(make({.observer = std::make_shared<JobObserver>()}, sleeps(1ms))));
  expect_run("start a, finish a Done()");
}

TEST_F(Observers, OBS_4_OBS_5_a_hook_may_cancel_and_what_it_throws_changes_nothing) {
  const auto thrower = std::make_shared<Thrower>();
  const auto body = [](Ctx ctx) { ctx.log("text"); };
  watch(start({.key = "a", .observer = thrower}, body));
  expect_run("uncaught on_start, uncaught on_log, a Cancelled(manual)");
  start({.key = "b", .observer = JobObserver::all({thrower, recorder})}, body);
  expect_run("uncaught on_start, start b, uncaught on_log, log b text, finish b Cancelled(manual)");
}

TEST_F(Observers, OBS_5_a_list_has_one_answerer_and_no_member_twice) {
  const auto plain = std::make_shared<JobObserver>();
  const auto nested = JobObserver::all({plain, recorder});
  log_thrown([&] { JobObserver::all({nested, plain}); });
  log_thrown([&] { JobObserver::all({nested, std::make_shared<JobAnswerer>()}); });
  start({.key = "a", .observer = JobObserver::all({nested})}, fails(1ms));
  expect_run(
      "ArgumentError, ArgumentError, start a, error a boom later, finish a Failed(boom), "
      "answer a boom");
}

TEST_F(Observers, OBS_6_log_passes_the_very_object_and_only_observers_evaluate_a_lazy_one) {
  struct Peeker final : JobObserver {
    void on_log(const AnyJob&, const LogMessage& message) override {
      if (number == nullptr) number = message.get_if<int>();
    }
    const int* number = nullptr;
  };
  const auto peeker = std::make_shared<Peeker>();
  const int number = 7;
  const auto body = [&](Ctx ctx) {
    ctx.log(number);
    ctx.log([&] { return log("built"), "lazy"; });
  };
  start({}, body);
  start({.observer = peeker}, body);
  EXPECT_TRUE(peeker->number == &number);
  start(seen("a"), body);
  expect_run("start a, log a 7, built, log a lazy, finish a Done()");
}

TEST_F(Observers, OBS_7_a_debug_line_precedes_its_hook_and_a_sink_may_throw) {
  loop.set_debug([](std::string_view) { throw Boom("line"); });
  start(seen("a"), sleeps(1ms));
  expect_run("uncaught line, start a, uncaught line, finish a Done()");
}

TEST_F(Observers, OBS_8_the_trace_tells_of_requests_errors_discards_and_unstarted_jobs) {
  std::string trace;
  loop.set_debug([&](std::string_view line) { trace.append(line).append("\n"); });
  start({.key = "a"}, sleeps(1ms)).cancel();
  start(stubborn("b"), fails(1ms)).cancel();
  spawn(loop, {.key = "c"}, sleeps(1ms)).cancel();
  const auto holder = start({.key = "d"}, lends(1ms));
  start({}, [&](Ctx) { return kept->uncancellable(sleep(5ms)); });
  holder.cancel();
  const auto waiter = start({}, awaits(make({.key = "f"}, sleeps(0ms))));
  start({.key = "g"},
        [&](Ctx ctx) -> Task<> { co_await ctx.join(acquire(3ms, "y"), discard(release())); });
  expect_run("uncaught boom, ~y");
  loop.set_debug(nullptr);
  waiter.cancel();
  for (const char* part :
       {"start Job(a)", "finish Job(a)", "Job(a) with Cancelled(manual): accepted",
        "Job(b) with Cancelled(manual): refused", "Job(c) with Cancelled(manual): before its start",
        "Job(d) with Cancelled(manual): held", "Job(d) ended, and the request that it held is lost",
        "error in Job(b): boom", "Job(b) answers for boom", "Job(f), which nobody has started",
        "Job(g) is Done, which drops a discard of a Tracked"}) {
    EXPECT_TRUE(trace.find(part) != std::string::npos) << part << " is not in\n" << trace;
  }
}

}  // namespace observer_test
