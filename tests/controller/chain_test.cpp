// Continuations of a controller's jobs, and jobs that wait for their own controller.

#include <memory>

#include "fixture.hpp"

namespace chain_test {

using namespace controller_fixture;

class Chains : public ControllerTest {
 public:
  using Next = Callback<Task<>(JobContext)>;
  /// Logs `+then`, sleeps, and logs `-then`.
  Next reports() {
    return [this](JobContext) {
      log("+then");
      return step(15ms, "-then");
    };
  }
  static Next failing() {
    return [](JobContext) { return fail(1ms, "report"); };
  }
};

TEST_F(Chains, CHN_1_a_continuation_gets_the_value_after_children_and_cleanup) {
  const auto source = add({}, [&](Ctx ctx) {
    ctx.start(job({.key = "child"}, works()));
    ctx.on_dispose(slowly(10ms, "cleaned"));
    return 6;
  });
  const Job<int> next = source.then([&](auto ctx, int value) {
    static_assert(std::is_same_v<decltype(ctx), JobContext>);
    log("then");
    return value + 1;
  });
  expect_run("+child, -child, cleaned, then");
  expect_outcome(next, "Done(7)");
}

TEST_F(Chains, CHN_1_a_failed_source_skips_the_callback_and_passes_its_error_on) {
  const auto source = add({}, fails());
  const Job<> next = source.then(reports());
  next.ignore_failure();
  expect_run("");
  expect(next.outcome()->failed() == source.outcome()->failed());
}

struct CountsEnds : Observer {
  void on_finish(const AnyController& /*from*/, const AnyJob& /*job*/) override { ++ends; }
  int ends = 0;
};

TEST_F(Chains, CHN_2_a_continuation_is_outside_the_tree_the_queue_the_rules_and_the_hooks) {
  log_jobs();
  const auto observer = std::make_shared<CountsEnds>();
  loop.set_observer(observer);
  const Job<> next = add<Ready>({.key = "a"}, sleeps()).then(failing());
  expect_text(to_string(next), "Job(then)");
  expect_queue("a");
  expect_after(10ms, "start a, finish a Done()");
  expect(next.is_running() && !next.is_child() && !c->current());
  set(Off{});
  expect_run("uncaught report");
  expect(observer->ends == 1);
}

TEST_F(Chains, CHN_3_its_failure_is_for_its_reader_or_its_own_answerer_or_else_uncaught) {
  outside(value_of(add({}, sleeps()).then(failing())));
  expect_run("caught report");
  const auto answerer = std::make_shared<Recorder>(log);
  add({}, fails()).then({.key = "next", .observer = answerer}, reports());
  expect_run("error next boom later, finish next Failed(boom), answer next boom");
  add({.is_expected_error = is_boom}, sleeps()).then(failing());
  expect_run("uncaught report");
  add({.is_expected_error = is_boom}, fails()).then(reports());
  expect_run("uncaught boom");
}

TEST_F(Chains, CHN_4_the_next_root_starts_first_and_may_overlap_the_continuation) {
  add({.key = "a"}).then(reports());
  add({.key = "b"});
  expect_run("+a, -a, +b, +then, -b, -then");
}

TEST_F(Chains, CHN_5_cancellation_crosses_the_link_both_ways) {
  const auto queued = add({.key = "a"});
  queued.then(reports()).cancel();
  expect_outcome(queued, "Cancelled(chain)");
  const auto source = running({.key = "b"});
  const Job<> next = source.then(reports());
  c->close();
  expect_run("");
  expect_outcome(next, "Cancelled(chain)");
}

TEST_F(Chains, CHN_5_close_neither_cancels_nor_awaits_a_running_continuation) {
  add({}, sleeps()).then(reports());
  expect_after(10ms, "+then");
  watch(c->close(), "closed");
  expect_run("closed, -then");
}

TEST_F(Chains, CHN_6_what_a_continuation_enqueues_goes_last_and_a_drain_refuses_it) {
  const Next records = [&](JobContext) { return value_of(add({.key = "record"})); };
  running({.key = "a"}).then(records);
  add({.key = "b"});
  expect_run("-a, +b, -b, +record, -record");
  const Job<> next = running({.key = "a"}).then(records);
  c->close(CloseMode::drain);
  expect_run("-a");
  expect_outcome(next, "Cancelled(closed)");
}

TEST_F(Chains, CHN_7_D_4_a_job_enqueued_from_a_job_is_a_root_and_awaiting_it_is_a_deadlock) {
  add({.key = "outer"}, [&](Ctx) { return attempt(value_of(add({.key = "inner"}))); });
  add({.key = "b"});
  expect_run("caught Deadlock, +b, -b, +inner, -inner");
  const auto outer = add({.key = "outer"}, [&](Ctx) { return value_of(add({.key = "inner"})); });
  outer.ignore_failure();
  expect_run("+inner, -inner");
  expect_text(outer.outcome()->failed().message(),
              "deadlock: Job(outer) awaits Job(inner), which is queued behind Job(outer). Make the "
              "step a child with ctx.run(job(...)), or enqueue it without awaiting it.");
}

TEST_F(Chains, CHN_8_D_4_a_droppable_call_inside_its_own_job_gives_that_job) {
  add({.key = "k"}, [&](Ctx ctx) {
    const auto again = add({.key = "k", .policy = Policy::droppable});
    expect(again == ctx.job());
    return attempt(value_of(again));
  });
  expect_run("caught Deadlock");
}

TEST_F(Chains, CHN_9_no_root_comes_between_successive_children) {
  const auto first = job({.key = "first"}, works());
  const auto second = job({.key = "second"}, works());
  add({}, [&](Ctx ctx) -> Task<> {
    co_await ctx.run(first);
    co_await ctx.run(second);
  });
  expect_after(5ms, "+first");
  add({.key = "urgent", .first = true});
  expect_run("-first, +second, -second, +urgent, -urgent");
}

TEST_F(Chains, CHN_10_a_job_that_droppable_may_hand_out_is_chained_through_shared) {
  const auto droppable = [&] { return add({.key = "k", .policy = Policy::droppable}, sleeps()); };
  const auto own = droppable();
  log_thrown([&] { own.then(reports()); });
  own.shared().then(reports());
  expect_run("StateError, +then, -then");
  const auto returned = add({.key = "k"}, sleeps());
  droppable();
  log_thrown([&] { returned.then(reports()); });
  expect_run("StateError");
  add({.key = "k"}, sleeps()).then(reports());
  log_thrown([&] { droppable().shared(); });
  expect_run("StateError, +then, -then");
}

class SelfWaits : public ControllerTest {
 public:
  /// Makes the wait from a body, a child, an `each` callback and a cleanup of a fresh controller's
  /// root, which nothing can cancel.
  void expect_deadlock_everywhere(const Callback<Task<>()>& wait) {
    const auto tries = [&] { return attempt(wait()); };
    const Channel<int> event;
    event.send(1);
    event.close();
    const std::vector<Body> bodies{
        [&](Ctx) { return tries(); },
        [&](Ctx ctx) -> Task<> {
          co_return ctx.start(job({}, Body([&](Ctx) { return tries(); })));
        },
        [&](Ctx ctx) -> Task<> { co_await ctx.each(event, [&](Ctx, int) { return tries(); }); },
        [&](Ctx ctx) -> Task<> { co_return static_cast<void>(ctx.on_dispose(tries)); }};
    for (const Body& body : bodies) {
      c = solo::make<Open>(loop);
      root = add({.cancellable = false}, body);
      expect_run("caught Deadlock");
      expect_outcome(root, "Done()");
    }
  }
  SoloJob<> root;
};

TEST_F(SelfWaits, D_4_awaiting_a_job_queued_behind_one_s_own_root) {
  expect_deadlock_everywhere([&] { return value_of(add({}, sleeps())); });
}

TEST_F(SelfWaits, D_4_awaiting_one_s_own_root_or_its_continuation) {
  expect_deadlock_everywhere([&] { return value_of(root); });
  expect_deadlock_everywhere([&] { return value_of(root.then([](JobContext) {})); });
}

TEST_F(SelfWaits, D_4_awaiting_close_or_cancel_all) {
  expect_deadlock_everywhere([&] { return end_of(c->close()); });
  expect_deadlock_everywhere([&] { return end_of(c->close(CloseMode::drain)); });
  expect_deadlock_everywhere([&] { return end_of(c->cancel_all()); });
}

TEST_F(SelfWaits, D_4_a_cycle_across_controllers_is_refused_and_a_wait_across_them_is_not) {
  const auto other = solo::make<Open>(loop);
  const Body calls_back = [&](Ctx) { return attempt(value_of(add({.key = "back"}))); };
  add({}, [&](Ctx) { return attempt(value_of(other->enqueue(calls_back))); });
  expect_run("caught Deadlock, got it, +back, -back");
}

TEST_F(SelfWaits, D_4_work_that_does_not_hold_the_slot_may_wait_for_the_queue) {
  add({}, [&](Ctx ctx) { ctx.unattended([&] { return attempt(value_of(add({.key = "a"}))); }); });
  expect_run("+a, -a, got it");
  add({}, sleeps()).then([&](JobContext) { return attempt(end_of(c->close())); });
  expect_run("got it");
}

}  // namespace chain_test
