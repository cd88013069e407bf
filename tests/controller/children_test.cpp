// Children of a controller's jobs.

#include "fixture.hpp"

namespace children_test {

using namespace controller_fixture;
using Children = ControllerTest;

TEST_F(Children, KID_1_a_child_starts_at_once_outside_the_queue_and_its_parent_outlasts_it) {
  watch(add({.key = "parent"}, [&](Ctx ctx) {
    const auto child = job({.key = "child"}, works());
    ctx.start(child);
    expect(child.is_running() && name(c->current()) == "parent");
    expect_queue("next");
    log("body over");
  }));
  add({.key = "next"});
  expect_run("+child, body over, -child, parent Done(), +next, -next");
}

TEST_F(Children, KID_1_each_branch_of_a_group_answers_to_its_own_start_rules) {
  const auto a = watch(job({.key = "a"}, works()));
  const auto b = watch(job({.key = "b", .can_start = below(0)}, works()));
  watch(add({.key = "parent"}, [&](Ctx ctx) -> Task<> { co_await ctx.run_all(a, b); }));
  expect_run(
      "+a, b Cancelled(rules: can_start), a Cancelled(sibling), "
      "parent Cancelled(body: Job(b): Cancelled(rules: can_start))");
}

TEST_F(Children, KID_2_an_accepted_cancellation_reaches_the_children_and_a_failure_does_not) {
  const auto child = watch(job({.key = "a"}, works()));
  const auto parent = add({}, starts(child));
  expect_after(0ms, "+a");
  parent.cancel();
  expect(child.is_cancelled());
  expect_run("a Cancelled(parent)");
  const auto firm = add({.cancellable = false}, starts(job({.key = "b"}, works())));
  expect_after(0ms, "+b");
  firm.cancel();
  expect_run("-b");
  watch(add({.key = "parent"}, [&](Ctx ctx) {
    ctx.start(job({.key = "c"}, works()));
    throw Boom();
  })).ignore_failure();
  expect_run("+c, -c, parent Failed(boom)");
}

TEST_F(Children, KID_3_ctx_child_has_its_maker_s_keep_rules_but_not_its_other_options) {
  SoloJob<> made;
  const auto maker = [&](ReadyCtx ctx) {
    made = watch(
        ctx.child({.key = "made", .describe = [] { return "label"; }, .timeout = 5ms}, works()));
  };
  const auto make_and_start = [&] {
    set(0);
    add<Ready>({.cancellable = false,
                .can_start = asks("can"),
                .keep_while = below(1),
                .if_cancelled = gives(Broken{})},
               maker);
    expect_run("can 0");
    expect(!made.is_running() && !made.is_finished() && made.is_cancellable());
    add({}, starts(made));
    expect_after(0ms, "+made");
  };
  make_and_start();
  expect_text(to_string(made), "Job(made: label)");
  expect_run("made Cancelled(timeout)");
  make_and_start();
  set(1);
  expect_run("made Cancelled(rules: keep_while)");
  make_and_start();
  set(Off{});
  expect_run("made Cancelled(rules: is not Ready)");
}

TEST_F(Children, KID_3_its_body_may_name_a_narrower_working_type_and_it_may_become_a_root) {
  add({}, [&](Ctx ctx) {
    c->enqueue_job(watch(ctx.child({.key = "narrow"}, [](ReadyCtx) {})));
    c->enqueue_job(ctx.child({.key = "wide"}, works()));
    ctx.emit(Off{});
  });
  expect_run("narrow Cancelled(rules: is not Ready), +wide, -wide");
}

TEST_F(Children, KID_4_each_is_a_child_with_its_own_context_that_holds_the_slot) {
  const Channel<int> events;
  Job<> follower;
  const auto on_event = [&](ReadyCtx own, int event) {
    expect(own.job() == follower);
    if (event < 0) throw Boom();
    own.emit(Ready{event});
  };
  const auto follow = [&](ReadyCtx ctx) { follower = ctx.each(events, on_event); };
  watch(add<Ready>({.key = "a"}, follow));
  watch(add<Ready>({.key = "b"}, follow));
  watch(add<Ready>({.key = "c"}, follow));
  expect_run("");
  events.send(4);
  expect_run("");
  expect_state("4");
  expect_text(to_string(follower), "Job(each)");
  events.send(-1);
  expect_run("answer  boom, a Done()");
  set(Off{});
  expect_outcome(follower, "");
  expect(follower.is_cancelled());
  expect_after(0ms, "b Done(), c Cancelled(rules: is not Ready)");
  set(0);
  watch(add<Ready>({.key = "d"}, follow));
  expect_run("");
  events.close();
  expect_run("d Done()");
}

TEST_F(Children, KID_5_only_a_job_of_this_controller_can_be_a_child) {
  const auto other = solo::make<Open>(loop);
  const ChildJob<> theirs = other->job({.key = "theirs"}, works());
  const ChildJob<> core = deferred({.key = "core"}, [](JobContext) {});
  add({}, lends());
  expect_after(0ms, "");
  for (const ChildJob<>& foreign : {theirs, core}) {
    log_thrown([&] { kept->run(foreign).ignore(); });
    log_thrown([&] { kept->run_all(foreign).ignore(); });
    expect_log("ArgumentError, ArgumentError");
    expect_text(message_of([&] { kept->start(foreign); }),
                to_string(foreign) +
                    " was not made by this controller: make it with job(...) or ctx.child of this "
                    "one");
  }
  other->enqueue_job(theirs);
  expect_run("+theirs, -theirs");
}

TEST_F(Children, KID_6_a_used_job_is_no_child_and_an_outside_job_is_no_parent) {
  const auto ended = add({}, sleeps(0ms));
  const auto root = add({}, lends());
  const auto queued = add({.key = "queued"});
  expect_after(0ms, "");
  for (const auto& used : {ended, root, queued}) log_thrown([&] { kept->start(used); });
  spawn(loop, [&](JobContext ctx) { log_thrown([&] { ctx.start(job({}, works())); }); });
  expect_run("StateError, StateError, StateError, ArgumentError, +queued, -queued");
}

TEST_F(Children, KID_7_run_settles_after_the_child_s_descendants_and_cleanup) {
  const auto child = job({}, [&](Ctx ctx) {
    ctx.start(job({.key = "leaf"}, works()));
    ctx.on_dispose(slowly(10ms, "cleaned"));
    return 7;
  });
  add({}, [&](Ctx ctx) -> Task<> { log(std::to_string(co_await ctx.run(child))); });
  expect_run("+leaf, -leaf, cleaned, 7");
}

TEST_F(Children, KID_7_RSN_8_run_throws_the_original_failure_or_the_cancellation) {
  const auto failing = job({.key = "failing"}, fails());
  const auto parent = add({.key = "parent"}, runs(failing));
  parent.ignore_failure();
  expect_run("");
  expect(parent.outcome()->failed() == failing.outcome()->failed());
  expect_text(parent.outcome()->failed().path()[0].job, "Job(failing)");
  const auto stopped = add({}, runs(job({.key = "put", .can_start = below(0)}, works())));
  expect_run("");
  expect_outcome(stopped, "Cancelled(body: Job(put): Cancelled(rules: can_start))");
  expect(stopped.outcome()->cancelled().is<BodyCancelReason>());
}

TEST_F(Children, KID_8_the_handover_is_a_checkpoint_and_a_refused_value_is_released) {
  const auto release = [&](int value) { log("release " + std::to_string(value)); };
  const auto takes = [&](State meanwhile) {
    const auto child = job({}, [](Ctx) -> Task<int> {
      co_await sleep(10ms);
      co_return 7;
    });
    watch(add({.key = "a", .keep_while = below(1)}, [=, this](Ctx ctx) -> Task<> {
      const auto future = ctx.run(child, dispose(release));
      ctx.emit(meanwhile);
      co_await future;
      log("delivered");
    }));
  };
  takes(Ready{0});
  expect_run("delivered, release 7, a Done()");
  takes(Ready{1});
  expect_run("release 7, a Cancelled(rules: keep_while)");
}

TEST_F(Children, KID_9_writes_interleave_and_one_that_the_parent_rejects_cancels_both) {
  const auto a = listen("A");
  const auto child = watch(job({.key = "child"}, [&](Ctx ctx) -> Task<> {
    ctx.emit(Ready{1});
    co_await sleep(10ms);
    log_thrown([&] { ctx.emit(Ready{3}); });
  }));
  watch(add({.key = "parent", .keep_while = below(3)}, [&](Ctx ctx) -> Task<> {
    const auto future = ctx.run(child);
    ctx.emit(Ready{2});
    co_await future;
  }));
  expect_run(
      "A 1, A 2, A 3, Cancelled(parent), child Cancelled(parent), "
      "parent Cancelled(rules: keep_while)");
}

TEST_F(Children, KID_10_a_kept_future_that_fails_early_is_uncaught_unless_ignored) {
  for (const bool ignores : {false, true}) {
    watch(add({.key = "a"}, [&](Ctx ctx) -> Task<> {
      const auto future = ctx.run(job({}, fails()));
      if (ignores) future.ignore();
      co_await sleep(20ms);
      co_await future;
    })).ignore_failure();
    expect_run(ignores ? "a Failed(boom)" : "uncaught boom, a Failed(boom)");
  }
}

/// The three ways to ignore a child `k` whose body fails, with or without a cancellation first.
class Ignoring : public ControllerTest {
 public:
  using Way = void (*)(const Ctx&, const SoloJob<>&);
  static void by_future(const Ctx& ctx, const SoloJob<>& child) { ctx.run(child).ignore(); }
  static void by_child(const Ctx& ctx, const SoloJob<>& child) {
    child.ignore_failure();
    static_cast<void>(ctx.run(child));
  }
  static void by_start(const Ctx& ctx, const SoloJob<>& child) { ctx.start(child); }

  /// What is heard apart from the child's `on_error` and the parent's end, which are checked.
  std::string heard(Way way, bool is_cancelled, ErrorPredicate is_expected = {}) {
    use_hooks();
    int errors = 0;
    hooks.error = [&](const AnyJob&, const Failed&, Answer) { ++errors; };
    const auto child = job({.key = "k"}, fails_regardless());
    const auto parent = add({.is_expected_error = is_expected}, [&](Ctx ctx) { way(ctx, child); });
    loop.advance(5ms);
    if (is_cancelled) child.cancel();
    loop.advance(4ms);
    expect(parent.is_running());
    loop.run();
    expect(errors == 1);
    expect_outcome(parent, "Done()");
    return log.take();
  }
};

TEST_F(Ignoring, KID_11_an_ignored_future_silences_a_failure_but_not_a_covered_one) {
  expect_text(heard(by_future, false), "");
  expect_text(heard(by_future, true), "answer k boom");
}

TEST_F(Ignoring, KID_12_ignore_failure_silences_a_covered_failure_but_not_the_future) {
  expect_text(heard(by_child, false), "uncaught boom");
  expect_text(heard(by_child, true), "");
}

TEST_F(Ignoring, KID_13_start_leaves_both_to_be_answered_for) {
  expect_text(heard(by_start, false), "answer k boom");
  expect_text(heard(by_start, true), "answer k boom");
}

TEST_F(Ignoring, KID_15_an_expected_error_needs_no_answer_but_the_future_still_throws_it) {
  expect_text(heard(by_future, true, is_boom), "");
  expect_text(heard(by_start, false, is_boom), "");
  expect_text(heard(by_start, true, is_boom), "");
  expect_text(heard(by_child, false, is_boom), "uncaught boom");
}

TEST_F(Children, KID_14_run_throws_the_cancellation_and_never_the_covered_error) {
  const auto child = job({.key = "k"}, fails_regardless());
  const Body run = runs(child);
  add({}, [&](Ctx ctx) { return attempt(run(ctx)); });
  expect_after(5ms, "");
  child.cancel();
  expect_run("answer k boom, caught Cancelled(manual)");
}

TEST_F(Children, KID_16_a_child_without_a_predicate_takes_that_of_the_job_that_starts_it) {
  SoloJob<> made;
  add({.is_expected_error = is_boom}, [&](Ctx ctx) {
    ctx.start(job({.key = "plain"}, fails()));
    ctx.start(ctx.child({.key = "made here"}, fails()));
    ctx.start(
        job({.key = "own", .is_expected_error = [](const Failed&) { return false; }}, fails()));
    made = ctx.child({.key = "started elsewhere"}, fails());
  });
  expect_run("answer own boom");
  add({}, starts(made));
  expect_run("answer started elsewhere boom");
}

TEST_F(Children, KID_17_a_refused_child_is_adopted_and_ends_within_the_call) {
  use_hooks();
  hooks.finish = [&](const AnyJob& ended) {
    log(name(ended) + " " + std::to_string(ended.level()));
  };
  const auto child = job({.key = "k", .can_start = below(0)}, works());
  add({.key = "parent"}, [&](Ctx ctx) -> Task<> {
    const auto future = ctx.run(child);
    expect(c->pending()->children == 0 && !child.outcome()->cancelled().started());
    log(to_string(co_await child.done()));
    try {
      co_await future;
    } catch (const Cancelled& why) {
      log("caught " + to_string(why));
    }
  });
  expect_run("k 1, Cancelled(rules: can_start), caught Cancelled(rules: can_start), parent 0");
}

TEST_F(Children, KID_18_the_error_of_a_child_s_start_rule_is_its_outcome_and_escapes_the_call) {
  add({}, lends());
  expect_after(0ms, "");
  const auto a = watch(job({.key = "a", .can_start = throws_from(0)}, works()));
  const auto b = watch(job({.key = "b", .keep_while = throws_from(0)}, works()));
  log_thrown([&] { kept->run(a).ignore(); });
  log_thrown([&] { kept->start(b); });
  expect_run("a Failed(rule), rule, b Failed(rule), rule");
}

}  // namespace children_test
