// Jobs under a host whose callbacks can run the loop, as a modal dialog does.
#include "job/fixture.hpp"

namespace nested_loop_test {

using namespace job_fixture;

class NestedLoop : public JobTest {
 public:
  void open_dialog() { solo::detail::core_of(loop).run_batch(); }
};

TEST_F(NestedLoop, GRP_4_the_first_barrier_opens_for_a_branch_whose_callback_is_running) {
  const auto early = make({}, [this](Ctx ctx) { ctx.on_dispose(log.note("cleanup")); });
  const auto late = make({}, [this](Ctx) -> Task<> { co_await gate; });
  const auto parent = start({}, [&](Ctx ctx) -> Task<> { co_await ctx.run_all(early, late); });
  early.when_cancelled([this] {
    gate.open();
    open_dialog();
  });
  expect_run("");
  early.cancel();
  expect_run("cleanup");
  EXPECT_TRUE(parent.is_finished());
}

TEST_F(NestedLoop, GRP_7_a_failing_branch_does_not_finish_while_it_is_stopping_its_siblings) {
  const auto failing = make({}, [this](Ctx ctx) -> Task<> {
    ctx.start(make({}, [this](Ctx) -> Task<> { co_await gate; }));
    co_await fail(1ms);
  });
  const auto sibling = make({}, sleeps(1h));
  sibling.when_cancelled([&] {
    gate.open();
    open_dialog();
    log(failing.is_finished() ? "finished" : "running");
  });
  start({}, [&](Ctx ctx) -> Task<> { co_await ctx.run_all(failing, sibling); });
  expect_run("running, uncaught boom");
}

TEST_F(NestedLoop, GRP_9_a_group_keeps_its_error_until_run_all_has_returned) {
  const auto sibling = make({}, sleeps(1h));
  const auto failing = make({}, [](Ctx) { throw Boom(); });
  sibling.shared().when_finished([this] { open_dialog(); });
  const auto run_both = [&](Ctx ctx) -> Task<> { co_await ctx.run_all(sibling, failing); };
  start({}, [&](Ctx ctx) -> Task<> { co_await attempt(run_both(ctx)); });
  expect_run("caught boom");
}

TEST_F(NestedLoop, RAC_1_a_race_that_is_decided_while_it_starts_a_loser_commits_after_its_start) {
  const auto winner = make({}, [](Ctx) -> Task<> { co_await yield(); });
  // The winner reaches the barrier while the race is still starting the loser.
  const auto loser = make({}, [this](Ctx) -> Task<> {
    open_dialog();
    co_await sleep(1h);
  });
  loser.shared().when_finished([&] {
    open_dialog();
    log(winner.is_finished() ? "finished" : "held");
  });
  const auto parent = start({}, [&](Ctx ctx) -> Task<> { co_await ctx.race(winner, loser); });
  expect_run("held");
  expect_outcome(parent, "Done()");
  expect_outcome(winner, "Done()");
}

TEST_F(NestedLoop, D_1_a_timed_action_stops_even_before_the_cancellation_has_reached_it) {
  const auto job = start({}, [this](Ctx ctx) -> Task<> {
    ctx.on_cancel([this] {
      gate.open();
      open_dialog();
    });
    const auto action = [this]() -> Task<> {
      co_await gate;
      log("went on");
    };
    co_await with_timeout(1h, action);
  });
  job.cancel();
  expect_run("");
  expect_outcome(job, "Cancelled(manual)");
}

TEST_F(NestedLoop, RES_4_a_cleanup_added_while_a_cancelled_result_is_destroyed_still_runs) {
  const auto job = start({}, [this](Ctx ctx) {
    ctx.unattended([this, ctx]() -> Task<> {
      co_await gate;
      ctx.on_dispose(log.note("cleanup"));
    });
    return std::shared_ptr<void>(nullptr, [this](void*) {
      gate.open();
      open_dialog();
    });
  });
  job.cancel();
  expect_run("cleanup");
}

TEST_F(NestedLoop, ERR_15_a_body_that_resumes_under_unattended_work_is_not_unattended) {
  const auto job = start({}, [this](Ctx ctx) -> Task<> {
    const auto work = [this, ctx]() -> Task<> {
      co_await yield();
      gate.open();
      open_dialog();
      log_thrown([&] { ctx.start(make({}, sleeps(1ms))); });
    };
    ctx.unattended(work);
    co_await gate;
    ctx.start(make({}, log.note("child")));
    co_await ctx.uncancellable(step(1ms, "section"));
  });
  expect_run("child, StateError, section");
  expect_outcome(job, "Done()");
}

}  // namespace nested_loop_test
