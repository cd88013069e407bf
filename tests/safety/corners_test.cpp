// Rules at the points where two of them meet: a request during a hook, a second limit, a late wait.

#include <memory>
#include <utility>

#include "safety/fixture.hpp"
#include "solo/diagnostics.hpp"
#include "support/closures.hpp"

namespace corners_test {

using namespace safety_fixture;

class Corners : public SafetyTest {};

struct Hooks : JobObserver {
  void on_error(const AnyJob& job, const Failed& /*failure*/, Answer /*answer*/) override {
    if (at_error) at_error(job);
  }
  void on_finish(const AnyJob& job) override {
    if (at_finish) at_finish(job);
  }

  Callback<void(const AnyJob&)> at_error;
  Callback<void(const AnyJob&)> at_finish;
};

struct Page {
  std::shared_ptr<int> content;
};

struct Viewer : Controller<Page> {
  Viewer(const Init& init, Page page) : Controller(init, std::move(page)) {}
  using Controller::enqueue;
  using Controller::external_set_state;
};

TEST_F(Corners, D_1_a_join_ends_with_the_body_that_stops_inside_it) {
  const auto job = start({}, [&](Ctx ctx) -> Task<> {
    ctx.on_dispose(slowly(1s, "cleanup"));
    co_await ctx.join(ctx.abandonable(sleep(1h)));
  });
  job.cancel();
  loop.advance(1ms);
  EXPECT_THAT(to_string(live_jobs(loop)), HasSubstr("waiting for a timer"));
  EXPECT_THAT(to_string(live_jobs(loop)), ::testing::Not(HasSubstr("inside join")));
  expect_run("cleanup");
}

TEST_F(Corners, STA_27_the_handle_of_a_finished_job_keeps_no_state_that_it_read) {
  auto content = std::make_shared<int>(7);
  const std::weak_ptr<int> watched = content;
  Page first{std::move(content)};
  const auto viewer = solo::make<Viewer>(loop, std::move(first));
  const auto job = viewer->enqueue([&](Viewer::Context<> ctx) -> Task<> {
    const int& read = *ctx.state()->content;
    co_await sleep(2ms);
    log(std::to_string(read));
  });
  loop.advance(1ms);
  viewer->external_set_state(Page{});
  EXPECT_FALSE(watched.expired());
  expect_run("7");
  EXPECT_TRUE(job.is_finished());
  EXPECT_TRUE(watched.expired());
}

TEST_F(Corners, D_4_a_branch_cannot_await_a_job_that_has_come_to_wait_for_its_sibling) {
  const ChildJob<> sibling = make({}, sleeps(1ms));
  const auto outsider = make({}, awaits(sibling));
  const ChildJob<> branch = make({}, [&](Ctx) -> Task<> {
    co_await sleep(2ms);
    co_await attempt(value_of(outsider));
  });
  const auto parent = start({}, [&](Ctx ctx) -> Task<> { co_await ctx.run_all(sibling, branch); });
  outsider.start(loop);
  expect_run("caught Deadlock, got it");
  EXPECT_TRUE(parent.is_finished());
}

TEST_F(Corners, TIM_5_the_first_of_several_requests_takes_the_place_of_a_withdrawn_expiry) {
  struct Later : CancelReason {
    std::string name() const override { return "later"; }
  };
  const auto job = start({.timeout = 5ms}, lends(10ms));
  kept->on_dispose(slowly(20ms, "cleanup"));
  start({}, [&](Ctx) { return kept->uncancellable(sleep(20ms)); });
  loop.advance(6ms);
  job.cancel();
  job.cancel(Later());
  expect_run("cleanup");
  expect_outcome(job, "Cancelled(manual)");
}

TEST_F(Corners, DDL_1_TIM_3_the_earlier_of_a_deadline_and_a_timeout_ends_the_job) {
  const auto by_timeout = start({.timeout = 5ms, .deadline = 1s}, sleeps(1h));
  const auto by_deadline = start({.timeout = 1s, .deadline = 5ms}, sleeps(1h));
  loop.advance(5ms);
  expect_outcome(by_timeout, "Cancelled(timeout)");
  expect_outcome(by_deadline, "Cancelled(timeout)");
}

TEST_F(Corners, THN_4_SHR_1_a_follower_that_is_hearing_of_its_failure_cannot_be_cancelled) {
  const auto hooks = std::make_shared<Hooks>();
  hooks->at_error = [](const AnyJob& job) { job.cancel(); };
  const auto continuation = start({}, fails(1ms)).then({.observer = hooks}, sleeps(1ms));
  const auto handle = start({}, fails(2ms, "bang")).shared({.observer = hooks});
  expect_run("uncaught boom, uncaught bang");
  expect_outcome(continuation, "Failed(boom)");
  expect_outcome(handle, "Failed(bang)");
}

TEST_F(Corners, CAN_14_OUT_6_a_listener_added_by_the_finish_hook_goes_last) {
  const auto hooks = std::make_shared<Hooks>();
  hooks->at_finish = [&](const AnyJob& job) {
    job.when_finished(log.note("added by the hook"));
    log("hook");
  };
  start({.observer = hooks}, sleeps(1ms)).when_finished(log.note("added first"));
  expect_run("hook, added first, added by the hook");
}

TEST_F(Corners, D_16_a_child_does_not_finish_its_join_once_the_locals_are_gone) {
  SKIP_UNLESS_CLOSURES_ARE_READ();
  start({}, [&](Ctx ctx) -> Task<> {
    int local = 0;
    ctx.start(ctx.child([&](Ctx child) -> Task<> {
      co_await child.join(step(5ms, "the join ran on"));
      ++local;
    }));
    co_await sleep(1ms);
  });
  expect_run("uncaught StateError");
}

// A test loop does not time its batches. A slower machine only makes this bound easier to keep.
TEST_F(Corners, D_14_a_batch_takes_32_slow_steps_at_most_wherever_they_begin) {
  for (int quick_steps = 96; quick_steps < 128; quick_steps += 4) {
    int slow_steps = 0;
    const auto slow_step = [&slow_steps] {
      ++slow_steps;
      for (const TimePoint end = Clock::now() + 300us; Clock::now() < end;) {
      }
    };
    EventLoop real;
    for (int count = 0; count < quick_steps; ++count) real.post([] {});
    for (int count = 0; count < 48; ++count) real.post(slow_step);
    real.poll();
    EXPECT_LE(slow_steps, 32) << "after " << quick_steps << " quick steps";
  }
}

TEST_F(Corners, D_15_D_6_a_run_that_the_loop_s_end_cuts_off_stops_observing_its_child) {
  auto own = std::make_unique<solo::testing::TestLoop>();
  own->on_uncaught([&](const Failed& failure) { log("uncaught " + failure.message()); });
  const auto child = make({}, [&](Ctx ctx) {
    ctx.on_dispose(log.note("cleanup"));
    ctx.start(ctx.child(sleeps(1h)));
    return fail(1ms);
  });
  spawn(*own, runs(child));
  own->advance(2ms);
  expect_log("");
  own = nullptr;
  expect_log("uncaught boom, cleanup");
}

TEST_F(Corners, CHI_6_a_rule_that_throws_as_a_timeout_stops_the_wait_for_a_child_is_reported) {
  bool is_broken = false;
  const auto rule = [&](const Power&) {
    if (std::exchange(is_broken, false)) throw Boom();
    return true;
  };
  const auto slow = device->job(sleeps(5ms));
  const auto breaker = device->job([&](AnyPower) { is_broken = true; });
  device->enqueue({.keep_while = rule}, [&](AnyPower ctx) -> Task<> {
    const auto run_both = [&]() -> Task<> {
      co_await ctx.run(slow);
      co_await ctx.run(breaker);
    };
    co_await with_timeout(1ms, run_both());
  });
  expect_run("uncaught boom");
}

TEST_F(Corners, D_18_a_rule_may_drop_the_owner_while_its_job_takes_a_child_s_result) {
  bool drops = false;
  const auto rule = [&](const Power&) {
    if (std::exchange(drops, false)) device.reset();
    return true;
  };
  const auto child = device->job([&](AnyPower) -> Task<> {
    co_await sleep(1ms);
    drops = true;
  });
  const auto job = device->enqueue({.keep_while = rule}, runs(child));
  loop.run();
  expect_outcome(job, "Cancelled(closed)");
}

}  // namespace corners_test
