#include "job/fixture.hpp"

namespace errors_test {

using namespace job_fixture;
using Errors = JobTest;

TEST_F(Errors, ERR_1_an_observer_that_is_no_answerer_only_informs) {
  struct Informed final : JobObserver {
    void on_error(const AnyJob&, const Failed&, Answer) override { ++errors; }
    int errors = 0;
  };
  const auto observer = std::make_shared<Informed>();
  start({.observer = observer}, fails(1ms));
  expect_run("uncaught boom");
  EXPECT_EQ(observer->errors, 1);
}

TEST_F(Errors, ERR_2_OBS_2_OBS_3_the_order_of_hooks_for_a_failing_job) {
  start(seen("a"), [&](Ctx ctx) {
    ctx.on_dispose(log.note("cleanup"));
    ctx.start(make({.key = "child"}, sleeps(1ms)));
    throw Boom();
  }).when_finished(log.note("listener"));
  expect_run(
      "start a, start child, error a boom later, answer a boom, finish child Done(), cleanup, "
      "finish a Failed(boom), listener");
}

TEST_F(Errors, ERR_3_only_asking_for_the_result_observes_a_job) {
  static_cast<void>(start({}, fails(1ms, "done")).done());
  static_cast<void>(start({}, fails(1ms, "value")).value());
  start({}, fails(1ms, "ignored")).ignore_failure();
  const auto looked_at = start(stubborn("a"), fails(1ms, "looked at"));
  looked_at.when_finished([&] { looked_at.outcome(); });
  start({}, [&](Ctx) -> Task<> { co_await looked_at.cancel(); });
  expect_run("uncaught looked at");
}

TEST_F(Errors, ERR_4_a_failure_has_one_turn_to_be_observed_and_can_still_be_read_after) {
  const auto in_time = start({}, fails(1ms));
  in_time.when_finished([&] { static_cast<void>(in_time.done()); });
  const auto late = start({}, fails(1ms));
  expect_run("uncaught boom");
  start({}, awaits(late));
  expect_run("caught boom");
}

TEST_F(Errors, ERR_5_ERR_7_a_covered_failure_is_answered_for_at_the_finish_unless_waived) {
  for (const bool is_waived : {false, true}) {
    const auto job = start({}, [&](Ctx ctx) {
      ctx.on_dispose(slowly(10ms, "cleanup"));
      throw Boom();
    });
    start({}, awaits(job));
    job.when_finished([&] { is_waived ? job.ignore_failure() : log("listener"); });
    job.cancel();
    loop.run();
  }
  expect_log(
      "cleanup, listener, uncaught boom, caught Cancelled(manual), "
      "cleanup, caught Cancelled(manual)");
}

TEST_F(Errors, ERR_6_stray_errors_are_answered_for_at_once_even_after_the_finish) {
  const auto job = start(seen("a"), [&](Ctx ctx) {
    ctx.on_cancel(throws("callback"));
    return ctx.abandonable(fail(10ms, "action"));
  });
  job.cancel();
  expect_log("start a, error a callback answered, answer a callback");
  expect_run("finish a Cancelled(manual), error a action answered, answer a action");
  job.when_finished(throws("listener"));
  expect_log("error a listener answered, answer a listener");
}

TEST_F(Errors, ERR_7_ERR_13_ignore_failure_waives_the_body_s_failure_and_nothing_else) {
  const auto job = start(seen("a"), [&](Ctx ctx) {
    ctx.on_dispose(throws("stray"));
    ctx.start(make({.key = "b"}, fails(2ms, "child's")));
    return fail(1ms);
  });
  job.ignore_failure();
  expect_run(
      "start a, start b, error a boom never, error b child's later, finish b Failed(child's), "
      "answer b child's, error a stray answered, answer a stray, finish a Failed(boom)");
  start({}, awaits(job));
  expect_run("caught boom");
}

TEST_F(Errors, ERR_8_ERR_13_a_cancelled_is_never_answered_for) {
  start(seen("a"), [&](Ctx ctx) {
    ctx.on_dispose([] { throw Cancelled("stray"); });
    ctx.unattended([ctx]() -> Task<> {
      co_await sleep(1ms);
      ctx.check();
    });
    throw Cancelled("own");
  });
  expect_run("start a, error a Cancelled(body: stray) cancellation, finish a Cancelled(body: own)");
}

TEST_F(Errors, ERR_8_only_the_job_s_own_cancellation_is_dropped_from_unattended_work) {
  const auto other = start({}, sleeps(1s));
  const auto job = start(seen("a"), lends(1s));
  kept->unattended([&] { return value_of(other); });
  job.cancel();
  expect_after(0ms, "start a, finish a Cancelled(manual)");
  other.cancel();
  expect_run("error a Cancelled(manual) cancellation");
}

TEST_F(Errors, ERR_9_is_cancellation_error_is_asked_once_and_only_in_a_cancelled_job) {
  loop.set_is_cancellation_error([&](const Failed& failure) {
    log("asked");
    return failure.message() == "aborted";
  });
  const auto joins = [](const char* error) {
    return [error](Ctx ctx) { return ctx.join(fail(1ms, error)); };
  };
  start({}, joins("aborted"));
  expect_run("uncaught aborted");
  start({}, joins("other")).cancel();
  expect_run("asked, uncaught other");
  start(seen("a"), joins("aborted")).cancel();
  expect_run("start a, asked, error a aborted cancellation, finish a Cancelled(manual)");
}

TEST_F(Errors, ERR_12_a_predicate_that_throws_is_reported_and_does_not_match) {
  loop.set_is_cancellation_error([](const Failed&) -> bool { throw Boom("predicate"); });
  start({}, [](Ctx ctx) { return ctx.join(fail(1ms)); }).cancel();
  expect_run("uncaught predicate, uncaught boom");
}

TEST_F(Errors, ERR_14_an_answerer_that_throws_loses_neither_error) {
  struct Clumsy final : JobAnswerer {
    void on_unanswered(const AnyJob& job, const Failed& failure) override {
      if (failure.message() == "rethrown") failure.rethrow();
      if (failure.message() == "cancelled") throw Cancelled();
      if (failure.message() == "replaced") throw Boom("new");
      JobAnswerer::on_unanswered(job, failure);
    }
  };
  for (const char* error : {"default", "rethrown", "cancelled", "replaced"}) {
    start({.observer = std::make_shared<Clumsy>()}, fails(1ms, error));
  }
  expect_run(
      "uncaught default, uncaught rethrown, uncaught cancelled, uncaught replaced, uncaught new");
}

TEST_F(Errors, ERR_15_unattended_work_starts_at_once_and_is_neither_awaited_nor_cancelled) {
  const auto job = start(seen("a"), lends(1s));
  kept->unattended([&]() -> Task<> {
    log("began");
    co_await sleep(1ms);
    log_thrown([&] { kept->run(make({}, sleeps(0ms))).ignore(); });
    co_await attempt(kept->uncancellable(sleep()));
    start({}, fails(1ms, "its own"));
    co_await fail(10ms);
  });
  expect_log("start a, began");
  expect_after(5ms, "StateError, caught StateError, uncaught its own");
  job.cancel();
  expect_run("finish a Cancelled(manual), error a boom answered, answer a boom");
}

TEST_F(Errors, D_11_a_failure_carries_the_path_of_the_job_where_it_arose) {
  const auto [child, line] = std::pair(deferred({.key = "b"}, fails(1ms)), __LINE__);
  const auto parent = start({.key = "a"}, runs(child));
  expect_run("uncaught boom");
  const Failed& failure = parent.outcome()->failed();
  ASSERT_EQ(failure.path().size(), 2U);
  EXPECT_TRUE(failure == child.outcome()->failed());
  EXPECT_TRUE(full_report(failure).starts_with("boom\n  in Job(b), made at " __FILE__ ":" +
                                               std::to_string(line) + "\n  child of Job(a)"));
}

TEST_F(Errors, ERR_9_a_failure_is_asked_about_if_the_cancellation_comes_after_it) {
  loop.set_is_cancellation_error([](const Failed&) { return true; });
  start({}, [](Ctx) { throw Boom(); }).cancel();
  expect_run("");
}

TEST_F(Errors, ERR_3_a_reader_that_goes_without_the_outcome_does_not_hide_the_failure) {
  const auto job = start({}, fails(1ms, "unread"));
  const auto reader = start({}, awaits(job));
  job.when_finished([&] { loop.post([&] { reader.cancel(); }); });
  expect_run("uncaught unread");
  const auto own = start({}, [&](Ctx ctx) -> Task<> {
    kept.emplace(ctx);
    co_await fail(1ms, "own");
  });
  kept->start(make({}, awaits(own)));
  expect_run("caught Deadlock, uncaught own");
  const auto unstarted = make({}, fails(1ms, "late"));
  log_thrown([&] { loop.run(unstarted); });
  unstarted.start(loop);
  expect_run("Deadlock, uncaught late");
}

}  // namespace errors_test
