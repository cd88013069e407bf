// The mistakes that the library turns into an error, or makes harmless.

#include "fixture.hpp"

namespace traps_test {

using namespace controller_fixture;
using Traps = ControllerTest;

TEST_F(Traps, D_1_D_2_a_bare_wait_inside_a_catch_all_delays_neither_the_queue_nor_close) {
  watch(add({.key = "a"}, [&](Ctx) { return attempt(step(1h, "woke")); }));
  expect_after(0ms, "");
  watch(c->close(), "closed");
  expect_after(0ms, "a Cancelled(closed), closed");
}

TEST_F(Traps, D_3_a_checkpoint_s_cancellation_is_no_std_exception_and_catching_it_undoes_nothing) {
  watch(add<Ready>({.key = "a"}, [&](ReadyCtx ctx) {
    set(Off{});
    log(thrown_by([&] { return message_of([&] { ctx.state(); }); }));
    log_thrown([&] { ctx.emit(Ready{}); });
  }));
  expect_run(
      "Cancelled(rules: is not Ready), Cancelled(rules: is not Ready), "
      "a Cancelled(rules: is not Ready)");
}

TEST_F(Traps, a_context_wait_in_cleanup_is_an_error_that_says_what_to_do) {
  add({.key = "a"},
      [&](Ctx ctx) { ctx.on_dispose([&, ctx] { return ctx.join(step(1ms, "no")); }); });
  expect_run(
      "answer a ctx.join was called during the cleanup of Job(a), which nothing cancels: await "
      "plainly there");
}

TEST_F(Traps, a_test_that_waits_for_what_cannot_come_gets_deadlock_and_no_hang) {
  const Channel<int> endless;
  add({}, [&](Ctx ctx) { ctx.each(endless, [](Ctx, int) {}); });
  log_thrown([&] { loop.run(c->close(CloseMode::drain)); });
  expect_log("Deadlock");
  expect_text(to_string(c->pending()), "SoloPending([] waiting for 1 children, draining)");
}

TEST_F(Traps, until_pauses_the_work_that_can_start_would_drop) {
  add<Ready>({}, [&](ReadyCtx ctx) -> Task<> {
    const auto state = co_await ctx.until([](const Ready& ready) { return ready.n == 2; });
    log(to_string(state));
  });
  expect_run("");
  set(1);
  expect_run("");
  set(2);
  expect_run("2");
}

/// Each test enqueues a job again whenever one is cancelled.
class Retrying : public ControllerTest {
 public:
  Retrying() {
    const auto count = [this](const Failed& failure) {
      expect(failure.is<StateError>() && failure.message().find("again and again") != text_end);
      ++errors;
    };
    loop.on_uncaught(count);
    loop.on_unanswered([count](const AnyJob&, const Failed& failure) { count(failure); });
  }
  /// Past a bound the retries stop, so that a missing guard fails the test and not the stack.
  bool may_retry() { return ++attempts < 2000; }
  SoloJob<> submit(Policy policy) { return add({.key = "k", .policy = policy}, sleeps()); }
  void expect_stopped() {
    expect(errors > 0 && attempts < 2000);
    errors = 0;
    attempts = 2000;
    loop.run();
    expect(errors == 0);
    attempts = 0;
  }

  static constexpr std::size_t text_end = std::string::npos;
  int attempts = 0;
  int errors = 0;
};

TEST_F(Retrying, QUE_27_from_a_listener_under_replace_or_after_close) {
  const Callback<void()> retry = [&] {
    if (may_retry()) submit(Policy::replace).when_cancelled([&] { retry(); });
  };
  retry();
  retry();
  expect(c->queue().length() == 1);
  expect_stopped();
  retry();
  c->close();
  expect_stopped();
}

TEST_F(Retrying, QUE_27_from_a_hook_that_retries_twice_under_any_policy_or_after_close) {
  for (const Policy policy :
       {Policy::sequential, Policy::droppable, Policy::replace, Policy::restart}) {
    use_hooks();
    hooks.finish = [&](const AnyJob&) {
      for (int count = 0; count < 2 && may_retry(); ++count) {
        if (thrown_by([&] { submit(policy); }) == "StateError") ++errors;
      }
    };
    submit(policy);
    policy == Policy::sequential ? static_cast<void>(c->close())
                                 : static_cast<void>(submit(policy));
    expect_stopped();
  }
}

TEST_F(Retrying, QUE_27_evictions_that_do_not_nest_are_not_limited) {
  for (int count = 0; count < 500; ++count) {
    submit(Policy::replace).when_cancelled([&] { ++attempts; });
  }
  expect(attempts == 499 && errors == 0);
  loop.run();
}

}  // namespace traps_test
