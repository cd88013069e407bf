// Where a nursery meets observers, nested loops and rules.

#include <memory>

#include "job/fixture.hpp"

namespace edges_test {

using namespace job_fixture;

class NurseryEdges : public JobTest {
 public:
  /// A body whose nursery has one child in its only place for 10 ms, and `in_line` behind it.
  Body with_line() {
    return [this](Ctx ctx) -> Task<> {
      const auto block = [this](Nursery n) {
        n.start(step(10ms, "first"));
        in_line = n.start({.key = "second"}, [this] { log("second"); }).job();
      };
      const NurseryOptions options{.limit = 1};
      co_await ctx.nursery(options, block);
    };
  }
  AnyJob in_line;
};

TEST_F(NurseryEdges, NUR_11_the_observer_hears_a_child_that_ends_in_line) {
  start(seen("root"), with_line());
  log.take();
  in_line.cancel();
  expect_log("finish second Cancelled(manual)");
  loop.run();
  log.take();
}

TEST_F(NurseryEdges, NUR_9_a_nested_loop_does_not_start_a_child_that_is_ending_in_line) {
  const auto root = start({}, with_line());
  in_line.when_finished([this] { loop.advance(1s); });
  in_line.cancel();
  expect_run("first");
  expect_outcome(root, "Done()");
}

TEST_F(NurseryEdges, NUR_1_a_rule_that_throws_as_a_timeout_stops_the_wait_is_reported) {
  struct Open : Controller<int> {
    explicit Open(Init init) : Controller(init, 0) {}
    using Controller::enqueue;
  };
  const auto open = solo::make<Open>(loop);
  bool is_broken = false;
  const auto rule = [&](int /*state*/) {
    return !std::exchange(is_broken, false) || (throw Boom(), true);
  };
  open->enqueue({.keep_while = rule}, [&](Open::Context<> ctx) -> Task<> {
    const auto block = [&](Nursery /*n*/) -> Task<> {
      ctx.on_dispose([&flag = is_broken] { flag = true; });
      co_await sleep(1h);
    };
    co_await with_timeout(1ms, ctx.nursery(block));
  });
  expect_run("uncaught boom");
}

TEST_F(NurseryEdges, NUR_6_a_stop_in_a_nested_loop_does_not_end_the_wait_before_the_news) {
  struct Open : Controller<int> {
    explicit Open(Init init) : Controller(init, 0) {}
    using Controller::enqueue;
    void on_finish(const AnyJob& /*job*/) override {
      std::exchange(spin, [] {})();
    }
    Callback<void()> spin;
  };
  struct NestingLoop : solo::testing::TestLoop {
    using TestLoop::run_batch;
  } nesting;
  const auto open = solo::make<Open>(nesting);
  const Event stop;
  open->spin = [&] { stop.set(), nesting.run_batch(), log("hook ends"); };
  open->enqueue([&](Open::Context<> ctx) -> Task<> {
    const auto block = [](Nursery /*n*/) -> Task<> { co_await sleep(1ms); };
    co_await first_of(ctx.nursery(block), stop.wait());
    log("went on");
  });
  nesting.run();
  expect_log("hook ends, went on");
}

}  // namespace edges_test
