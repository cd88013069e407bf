// Jobs under a host whose callbacks can run the loop, as a modal dialog does.
#include "job/fixture.hpp"

namespace nested_loop_test {

using namespace job_fixture;

class NestedLoop : public JobTest {
 public:
  void open_dialog() { loop.core().run_batch(); }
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
