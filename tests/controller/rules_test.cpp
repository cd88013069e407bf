// Working types, can_start, keep_while and the state handlers.

#include "fixture.hpp"

namespace rules_test {

using namespace controller_fixture;
using Rules = ControllerTest;

TEST_F(Rules, STA_2_RSN_1_RSN_2_RSN_3_start_rules_run_in_order_at_the_start_and_do_not_wait) {
  const auto guarded = [&](int can_start, int keep_while) {
    return watch(add<Ready>(
        {.key = "a", .can_start = asks("can", can_start), .keep_while = asks("keep", keep_while)},
        works()));
  };
  guarded(9, 9);
  set(Off{});
  expect_run("a Cancelled(rules: is not Ready)");
  guarded(1, 1);
  set(1);
  expect_run("can 1, a Cancelled(rules: can_start)");
  const auto refused = guarded(9, 1);
  expect_run("can 1, keep 1, a Cancelled(rules: keep_while)");
  expect(!refused.outcome()->cancelled().started());
  set(0);
  expect_run("");
}

TEST_F(Rules, STA_2_a_refusal_ends_even_a_job_that_is_not_cancellable) {
  watch(add({.key = "a", .cancellable = false, .can_start = below(0)}));
  expect_run("a Cancelled(rules: can_start)");
}

TEST_F(Rules, STA_3_only_the_keep_rules_are_asked_again_at_checkpoints_and_others_writes) {
  watch(add({.key = "a", .can_start = asks("can", 1), .keep_while = asks("keep", 3)}, lends()));
  expect_after(0ms, "can 0, keep 0");
  set(1);
  kept->emit(Ready{2});
  expect_log("keep 1");
  kept->check();
  set(3);
  expect_run("keep 2, keep 3, a Cancelled(rules: keep_while)");
}

TEST_F(Rules, STA_3_RSN_3_one_of_admits_several_alternatives) {
  watch(add<OneOf<Ready, Off>>({.key = "a"}, sleeps()));
  expect_after(0ms, "");
  set(Off{});
  expect_after(0ms, "");
  set(Broken{});
  expect_run("a Cancelled(rules: is not Ready or Off)");
}

TEST_F(Rules, STA_4_STA_6_after_leaving_its_working_type_a_body_is_cancelled_by_any_checkpoint) {
  using Step = Callback<Task<>(ReadyCtx)>;
  const auto outcome_of = [&](const Step& next) {
    set(0);
    const auto root = add<Ready>({}, [&](ReadyCtx ctx) {
      ctx.emit(Off{});
      return next(ctx);
    });
    loop.run();
    return root.outcome_text();
  };
  const std::vector<Step> checkpoints{
      [](ReadyCtx ctx) -> Task<> { co_return static_cast<void>(ctx.state()); },
      [](ReadyCtx ctx) -> Task<> { co_return static_cast<void>(ctx.state_as<Off>()); },
      [](ReadyCtx ctx) -> Task<> { co_return ctx.check(); },
      [](ReadyCtx ctx) -> Task<> { co_return ctx.update([](Ready&) {}); },
      [](ReadyCtx ctx) -> Task<> {
        ctx.each(Channel<int>(), [](ReadyCtx, int) {});
        co_return;
      },
      [&](ReadyCtx ctx) -> Task<> { co_await ctx.join(step(1ms, "joined")); },
      [&](ReadyCtx ctx) -> Task<> { co_await ctx.abandonable(step(1ms, "abandoned")); },
      [&](ReadyCtx ctx) -> Task<> { co_await ctx.uncancellable(step(1ms, "section")); },
      runs(job({}, sleeps()))};
  for (const Step& checkpoint : checkpoints) {
    expect_text(outcome_of(checkpoint), "Cancelled(rules: is not Ready)");
  }
  expect_text(outcome_of(sleeps()), "Done()");
  expect_text(outcome_of([](ReadyCtx ctx) -> Task<> { co_return ctx.emit(Broken{}); }), "Done()");
}

TEST_F(Rules, STA_4_RSN_3_state_as_gives_that_alternative_or_cancels_the_job) {
  set(4);
  watch(add({.key = "a", .if_cancelled = gives(Off{})}, [&](Ctx ctx) {
    expect(ctx.state_as<Ready>()->n == 4);
    log_thrown([&] { ctx.state_as<Broken>(); });
  }));
  expect_run("Cancelled(rules: is not Broken), a Cancelled(rules: is not Broken)");
}

TEST_F(Rules, STA_5_the_rules_override_a_refusal_and_a_section_and_discard_what_it_held) {
  watch(running({.key = "firm", .cancellable = false, .keep_while = below(1)}));
  set(1);
  expect_run("firm Cancelled(rules: keep_while)");
  const auto root = watch(add({.key = "a", .keep_while = below(2)}, holds()));
  expect_after(0ms, "");
  root.cancel();
  expect(c->pending()->held_cancellation.has_value());
  set(2);
  expect(!c->pending()->held_cancellation);
  expect_run("a Cancelled(rules: keep_while)");
}

TEST_F(Rules, STA_5_after_the_body_the_rules_cancel_no_more) {
  watch(add<Ready>({.key = "a"}, starts(job({.key = "child"}, works()))));
  expect_after(0ms, "+child");
  set(Off{});
  expect_run("-child, a Done()");
  set(0);
  watch(add<Ready>({.key = "b"}, cleans()));
  expect_after(0ms, "");
  set(Off{});
  expect_run("cleaned, b Done()");
}

TEST_F(Rules, STA_17_keep_while_may_not_write) {
  const Test writes = [&](const State&) {
    log_thrown([&] { set(9); });
    return true;
  };
  add({.keep_while = writes}, lends());
  expect_after(0ms, "StateError");
  set(1);
  kept->check();
  expect_run("StateError, StateError");
  expect_state("1");
}

TEST_F(Rules, STA_17_the_keep_rules_judge_what_can_start_has_written) {
  const auto writes = [&](State next) -> Test {
    return [this, next](const State& seen) {
      set(next);
      log("saw " + text(seen));
      return true;
    };
  };
  watch(add({.key = "a", .can_start = writes(Ready{1}), .keep_while = below(1)}));
  watch(add<Ready>({.key = "b", .can_start = writes(Off{})}, works()));
  expect_run("saw 0, a Cancelled(rules: keep_while), saw 1, b Cancelled(rules: is not Ready)");
}

TEST_F(Rules, STA_18_F_15_a_start_rule_that_throws_fails_the_job_unstarted) {
  log_jobs();
  add({.key = "a", .can_start = throws_from(0), .if_failed = gives(Off{})}).ignore_failure();
  add({.key = "b", .keep_while = throws_from(0)});
  add({.key = "c"}, sleeps());
  expect_run(
      "error a rule never, finish a Failed(rule), error b rule later, finish b Failed(rule), "
      "start c, answer b rule, finish c Done()");
}

TEST_F(Rules, STA_18_a_rule_that_throws_at_a_checkpoint_throws_into_the_body) {
  watch(add({.key = "a", .keep_while = throws_from(1)}, [&](Ctx ctx) -> Task<> {
    ctx.emit(Ready{1});
    log_thrown([&] { ctx.check(); });
    co_await attempt(ctx.join(step(1ms, "joined")));
  }));
  expect_run("rule, caught rule, a Done()");
}

TEST_F(Rules, STA_18_F_15_a_rule_that_throws_in_a_write_is_reported_once_and_costs_the_handlers) {
  log_errors();
  const auto root =
      running({.key = "a", .keep_while = throws_from(1), .if_cancelled = gives(Off{})});
  const auto a = listen("A");
  set(1);
  expect_log("error a rule answered, answer a rule, A 1");
  expect(!root.is_cancelled());
  root.cancel();
  expect_run("");
  set(0);
  expect_log("A 0");
  running({.key = "b", .keep_while = throws_from(1)});
  set(1);
  expect_run("A 1, error b rule answered, answer b rule, -b");
}

TEST_F(Rules, STA_19_the_matching_handler_runs_once_after_cleanup_and_observes_nothing) {
  const auto handled = [&](Body body) {
    return watch(add({.key = "a",
                      .if_failed = [&](const State& state, const Failed& failure) -> State {
                        log(text(state) + " " + failure.message());
                        return Broken{};
                      },
                      .if_cancelled = [&](const State& state, const Cancelled& why) -> State {
                        log(text(state) + " " + to_string(why));
                        return Off{};
                      }},
                     std::move(body)));
  };
  handled(sleeps());
  handled(sleeps()).cancel();
  expect_run("a Cancelled(manual), a Done()");
  handled(fails());
  expect_run("0 boom, a Failed(boom), answer a boom");
  const auto cancelled = handled(cleans());
  expect_after(0ms, "");
  cancelled.cancel();
  expect_run("cleaned, Broken Cancelled(manual), a Cancelled(manual)");
  const auto covered = handled(fails_regardless());
  expect_after(0ms, "");
  covered.cancel();
  expect_run("Off Cancelled(manual), a Cancelled(manual), answer a boom");
}

TEST_F(Rules, STA_20_a_handler_may_write_nothing_an_equal_state_or_throw) {
  const auto a = listen("A");
  add({.if_failed = gives(std::nullopt)}, fails()).ignore_failure();
  expect_run("handler");
  add({.if_failed = gives(Ready{0})}, fails()).ignore_failure();
  expect_run("handler, A 0");
  watch(add({.key = "a", .if_failed = gives(Off{}, throws("bad"))}, fails())).ignore_failure();
  add({.key = "b"});
  expect_run("handler, answer a bad, a Failed(boom), +b, -b");
}

TEST_F(Rules, STA_21_a_job_that_its_rules_cancel_loses_its_handlers) {
  running({.key = "a", .keep_while = below(1), .if_cancelled = gives(Off{})});
  set(1);
  expect_run("");
  add<Ready>({.if_cancelled = gives(Off{})}, [](ReadyCtx ctx) {
    ctx.emit(Broken{});
    ctx.check();
  });
  expect_run("");
  expect_state("Broken");
}

TEST_F(Rules, STA_21_so_does_one_that_rejects_a_write_at_any_point_however_brief) {
  const auto in_cleanup = add<Ready>({.if_cancelled = gives(Broken{})}, cleans());
  expect_after(0ms, "");
  in_cleanup.cancel();
  set(Off{});
  set(0);
  expect_run("cleaned");
  add({.keep_while = below(1), .if_failed = gives(Broken{})}, fails()).ignore_failure();
  expect_after(0ms, "");
  const auto a = listen_once("A", [&] { set(0); });
  set(1);
  expect(!c->current().is_cancelled());
  expect_run("A 1, A 0");
}

TEST_F(Rules, STA_21_a_job_s_own_emit_or_an_accepted_write_costs_it_nothing) {
  add<Ready>({.if_failed = gives(Broken{})}, [&](ReadyCtx ctx) {
    set(1);
    ctx.emit(Off{});
    throw Boom();
  }).ignore_failure();
  expect_run("handler");
  expect_state("Broken");
}

TEST_F(Rules, STA_22_descendants_lose_their_handlers_too) {
  const auto leaf = job({.key = "leaf", .if_cancelled = gives(Broken{})}, sleeps());
  add<Ready>({}, runs(job({}, runs(watch(leaf)))));
  expect_after(0ms, "");
  set(Off{});
  expect_run("leaf Cancelled(parent)");
  set(0);
  const auto late = job({.if_failed = gives(Broken{})}, fails());
  late.ignore_failure();
  add({.keep_while = throws_from(1)}, lends());
  expect_after(0ms, "");
  set(Off{});
  kept->start(late);
  expect_run("answer  rule");
  expect_state("Off");
}

TEST_F(Rules, STA_22_a_job_without_handlers_stops_judging_once_cancelled_or_past_its_body) {
  add({.keep_while = asks("keep")}, cleans());
  expect_after(0ms, "keep 0");
  set(1);
  expect_run("cleaned");
  const auto root = add({.keep_while = asks("keep")}, sleeps());
  expect_after(0ms, "keep 1");
  root.cancel();
  set(2);
  expect_run("");
}

TEST_F(Rules, STA_23_a_handler_s_result_overwrites_a_write_made_inside_it_if_it_still_may) {
  const auto a = listen("A");
  const auto write = [&] { set(1); };
  add({.if_failed = gives(Off{}, write)}, fails()).ignore_failure();
  expect_run("handler, A 1, A Off");
  add({.if_failed = gives(std::nullopt, write)}, fails()).ignore_failure();
  expect_run("handler, A 1");
  set(0);
  add({.keep_while = below(1), .if_failed = gives(Off{}, write)}, fails()).ignore_failure();
  expect_run("A 0, handler, A 1");
}

TEST_F(Rules, STA_24_if_cancelled_covers_timeout_restart_and_close_ahead_of_the_next_root) {
  const auto a = listen("A");
  add({.key = "a", .timeout = 5ms, .if_cancelled = gives(Ready{1})});
  add({.key = "b", .if_cancelled = gives(Ready{2})});
  expect_after(5ms, "+a, handler, A 1, +b");
  add({.key = "b", .policy = Policy::restart, .if_cancelled = gives(Ready{3})});
  expect_after(0ms, "handler, A 2, +b");
  watch(c->close(), "closed");
  expect_run("handler, A 3, closed");
}

TEST_F(Rules, RSN_1_to_RSN_7_the_controller_s_own_reasons_share_a_base) {
  const auto why = [](const AnyJob& ended) { return ended.outcome()->cancelled(); };
  const auto ruled = add({.can_start = below(0)});
  expect_run("");
  const auto replaced = add({.key = "k"});
  const auto closed = add({.key = "k", .policy = Policy::replace});
  const auto duplicate = job({.key = "k"}, works());
  c->enqueue_job(duplicate, {.policy = Policy::droppable});
  const auto manual = add({});
  c->queue().remove(manual);
  c->close();
  expect(why(ruled).is<RulesCancelReason>() && why(replaced).is<ReplacedCancelReason>());
  expect(why(closed).is<ClosedCancelReason>() && why(duplicate).is<DuplicateCancelReason>());
  for (const auto& ended : {ruled, replaced, closed, duplicate}) {
    expect(why(ended).is<SoloCancelReason>() && !ended.outcome()->is_failed());
  }
  expect(why(manual).is<ManualCancelReason>() && !why(manual).is<SoloCancelReason>());
}

}  // namespace rules_test
