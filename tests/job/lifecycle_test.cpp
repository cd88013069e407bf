#include "job/fixture.hpp"

namespace lifecycle_test {

using namespace job_fixture;
using Lifecycle = JobTest;

TEST_F(Lifecycle, OUT_1_OUT_5_a_job_is_running_through_body_children_and_cleanup) {
  const auto job = make({}, [&](Ctx ctx) -> Task<int> {
    ctx.on_dispose(slowly(10ms, "cleanup"));
    ctx.start(watch(make({.key = "child"}, sleeps(20ms))));
    co_await step(10ms, "body");
    co_return 7;
  });
  EXPECT_FALSE(job.is_running());
  job.start(loop);
  for (const char* event : {"body", "child Done()", "cleanup"}) {
    EXPECT_TRUE(job.is_running() && job.outcome() == nullptr);
    expect_after(10ms, event);
  }
  EXPECT_TRUE(job.is_finished() && !job.is_running());
  job.cancel();
  expect_outcome(job, "Done(7)");
}

TEST_F(Lifecycle, OUT_2_options_are_absent_by_default_and_describe_is_called_on_demand) {
  const auto plain = spawn(loop, sleeps(1ms));
  EXPECT_TRUE(plain.is_cancellable() && !plain.key().has_value());
  const auto describe = [&] { return log("described"), "it"; };
  const auto job = start({.describe = describe}, sleeps(1ms));
  expect_run("");
  log(to_string(job));
  expect_log("described, Job(it)");
}

TEST_F(Lifecycle, OUT_3_OUT_4_spawn_starts_later_and_start_at_once_but_neither_ends_at_once) {
  const auto later = spawn(loop, seen("later"), log.note("later body"));
  const auto now = start(seen("now"), [&](Ctx ctx) { log(ctx.job().is_running() ? "body" : ""); });
  log_thrown([&] { now.start(); });
  expect_log("start now, body, StateError");
  expect_run("start later, later body, finish now Done(), finish later Done()");
  log_thrown([&] { now.start(); });
  log_thrown([&] { make({}, sleeps(1ms)).start(); });
  expect_log("StateError, StateError");
}

TEST_F(Lifecycle, OUT_6_the_finish_is_one_step_and_waiters_resume_after_it) {
  const auto job = make(seen("a"), sleeps(1ms));
  start({}, awaits(job));
  job.when_finished(log.note("when_finished"));
  job.when_cancelled(log.note("when_cancelled"));
  job.cancel();
  expect_log("finish a Cancelled(manual), when_cancelled, when_finished");
  expect_run("caught Cancelled(manual)");
}

TEST_F(Lifecycle, OUT_7_done_never_throws_and_value_throws_the_very_error_for_every_waiter) {
  const auto job = make({}, fails(1ms));
  const auto reader = [&](Ctx) -> Task<> {
    const Outcome<> outcome = co_await job.done();
    try {
      co_await job.value();
    } catch (const Boom& error) {
      log(&error == outcome.failed().get_if<Boom>() ? "same" : "a copy");
    }
  };
  start({}, reader);
  start({}, reader);
  expect_run("");
  job.start(loop);
  expect_run("same, same");
  start({}, reader);
  expect_run("same");
}

TEST_F(Lifecycle, OUT_8_a_cancellation_during_cleanup_replaces_the_value) {
  const auto job = start({}, [&](Ctx ctx) {
    ctx.on_dispose(slowly(10ms, "cleanup"));
    return Tracked(log, "value");
  });
  loop.advance(5ms);
  job.cancel();
  expect_run("cleanup, ~value");
  expect_outcome(job, "Cancelled(manual)");
}

TEST_F(Lifecycle, OUT_9_when_finished_is_told_once_unless_removed) {
  const auto job = start({}, [](Ctx) { return 7; });
  const auto listener = [&](const Outcome<int>& outcome) { log(to_string(outcome)); };
  const Remover late = job.when_finished(listener);
  const Remover remove = job.when_finished(log.note("removed"));
  remove();
  remove();
  expect_run("Done(7)");
  late();
  job.when_finished(listener);
  expect_log("Done(7)");
}

struct Unprintable {
  bool operator==(const Unprintable&) const = default;
  friend std::ostream& operator<<(std::ostream&, const Unprintable&) { throw Boom(); }
};

TEST_F(Lifecycle, OUT_10_a_job_prints_its_key_and_description_and_never_throws) {
  const auto name = [](JobOptions options) { return to_string(make(options, sleeps(0ms))); };
  const Describe text = [] { return "text"; };
  const Describe bad = []() -> std::string { throw Boom(); };
  expect_text(name({}) + name({.key = 1}) + name({.describe = text}), "Job()Job(1)Job(text)");
  expect_text(name({.key = 1, .describe = text}), "Job(1: text)");
  expect_text(name({.key = Unprintable(), .describe = bad}),
              "Job(<key threw support::Boom>: <describe threw support::Boom>)");
  const auto handle = start({}, sleeps(0ms)).shared();
  expect_text(to_string(handle) + to_string(handle.then(sleeps(0ms))), "Job(shared)Job(then)");
}

TEST_F(Lifecycle, OUT_11_a_finished_job_retains_no_body_callback_or_parent) {
  Remover remover;
  const auto child = make({}, [&, body = Tracked(log, "body")](Ctx ctx) {
    remover = ctx.on_cancel([callback = Tracked(log, "callback")] {});
  });
  start({}, [&](Ctx ctx) {
    ctx.start(child);
    return Tracked(log, "parent's result");
  });
  expect_run("~callback, ~body, ~parent's result");
}

TEST_F(Lifecycle, OUT_12_a_returned_job_is_awaited_or_refused_if_nobody_started_it) {
  const auto forgetful = start({}, [&](Ctx) { return make({}, sleeps(1ms)); });
  start({}, awaits(forgetful));
  const auto careful = start({}, [&](Ctx) { return start({}, [](Ctx) { return 7; }); });
  expect_run("caught ArgumentError");
  expect_outcome(careful, "Done(7)");
}

/// What each row of the table of phases does now: C, S or a dash for "works".
std::string rows_of(const Ctx& ctx) {
  const auto nothing = [] {};
  const auto child = [] { return JobTest::make({}, JobTest::sleeps(0ms)); };
  int value = 0;
  const std::vector<std::vector<Callback<void()>>> rows = {
      {[&] { ctx.check(); }},
      {[&] { ctx.on_cancel(nothing); }},
      {[&] { ctx.start(child()); }, [&] { ctx.run(child()).ignore(); },
       [&] { ctx.run_all(child()).ignore(); }, [&] { ctx.each(Channel<int>(), [](Ctx, int) {}); }},
      {[&] { ctx.on_dispose(nothing); }, [&] { ctx.on_discard(nothing); },
       [&] { ctx.disown(value); }, [&] { ctx.unattended(nothing); }},
      {[&] { ctx.child(JobTest::sleeps(0ms)), ctx.log(1), ctx.job(), ctx.held_cancellation(); }}};
  std::string text;
  for (const auto& row : rows) {
    text += text.empty() ? "" : " ";
    for (const auto& call : row) {
      const std::string thrown = thrown_by(call);
      text += thrown == "nothing" ? '-' : thrown.front();
    }
  }
  return text;
}

TEST_F(Lifecycle, OUT_13_D_3_D_9_the_context_by_phase) {
  const auto body = [&](Ctx ctx) {
    kept.emplace(ctx);
    ctx.on_dispose(slowly(10ms, "cleanup"));
    ctx.start(make(stubborn("child"), sleeps(10ms)));
    if (!ctx.job().key().has_value()) return;
    ctx.job().cancel();
    expect_text(rows_of(ctx), "C C CCCC ---- -");
  };
  start({}, body);
  expect_text(rows_of(*kept), "- - SSSS ---- -");
  loop.advance(15ms);
  expect_text(rows_of(*kept), "S S SSSS ---- -");
  expect_run("cleanup");
  expect_text(rows_of(*kept), "- S SSSS SSSS -");

  start({.key = "cancelled"}, body);
  expect_text(rows_of(*kept), "C C SSSS ---- -");
  loop.advance(15ms);
  expect_text(rows_of(*kept), "C S SSSS ---- -");
  expect_run("cleanup");
  expect_text(rows_of(*kept), "C S SSSS SSSS -");
}

TEST_F(Lifecycle, OUT_13_waiting_through_the_context_is_refused_in_cleanup_and_after) {
  const auto wait_each_way = [&]() -> Task<> {
    co_await attempt(kept->join(step(1ms, "ran")));
    co_await attempt(kept->abandonable(step(1ms, "ran")));
    co_await attempt(kept->uncancellable(step(1ms, "ran")));
  };
  start({}, lends(1ms));
  kept->on_dispose(wait_each_way);
  expect_run("caught StateError, caught StateError, caught StateError");
  start({}, [&](Ctx) { return wait_each_way(); });
  expect_run("caught StateError, caught StateError, caught StateError");
}

TEST_F(Lifecycle, D_9_a_move_only_result_is_taken_once) {
  const auto job = start({}, [&](Ctx) { return Tracked(log, "value"); });
  log(loop.run(job).name());
  log_thrown([&] { loop.run(job); });
  expect_log("value, ~value, StateError");
  expect_outcome(job, "Done(<taken>)");
}

TEST_F(Lifecycle, D_9_a_copyable_result_serves_every_reader) {
  const auto job = start({}, [](Ctx) { return std::string(40, 'x'); });
  expect_text(loop.run(job) + loop.run(job), std::string(80, 'x'));
}

TEST_F(Lifecycle, D_9_an_empty_handle_and_a_used_task_are_state_errors) {
  log_thrown([] { Job<>().cancel(); });
  start({}, [&](Ctx) -> Task<> {
    Task<> task = step(0ms, "once");
    co_await task;
    co_await attempt(std::move(task));
  });
  expect_run("StateError, once, caught StateError");
}

TEST_F(Lifecycle, D_13_misuse_errors_are_standard_ones_and_outcomes_match_exhaustively) {
  static_assert(std::derived_from<ArgumentError, std::invalid_argument>);
  static_assert(std::derived_from<StateError, std::logic_error>);
  for (const Outcome<int>& outcome : {Outcome<int>(Done(7)), Outcome<int>(Cancelled("why")),
                                      Outcome<int>(Failed(std::make_exception_ptr(Boom())))}) {
    log(outcome.match([](const Done<int>& done) { return std::to_string(done.value); },
                      [](const Failed& failure) { return failure.message(); },
                      [](const Cancelled& cancelled) { return *cancelled.description(); }));
    log_thrown([&] { outcome.value(), outcome.failed(); });
  }
  expect_log("7, StateError, why, Cancelled(body: why), boom, boom");
}

TEST_F(Lifecycle, OUT_3_OUT_11_start_finds_the_running_loop_and_a_finished_job_drops_its_observer) {
  auto observer = std::make_shared<JobObserver>();
  const std::weak_ptr<JobObserver> watched = observer;
  const auto job = make({.observer = std::move(observer)}, lends(0ms));
  loop.post([&] { job.start(); });
  expect_run("");
  EXPECT_TRUE(job.is_finished() && watched.expired());
  log_thrown([&] { kept->make<int>(); });
  expect_log("StateError");
}

}  // namespace lifecycle_test
