// Making jobs, their turns, and the queue's methods.

#include "fixture.hpp"

namespace queue_test {

using namespace controller_fixture;
using Queues = ControllerTest;

TEST_F(Queues, QUE_1_a_made_job_does_nothing_until_it_becomes_a_root_or_a_child) {
  const auto root = job({.key = "root"}, works());
  const auto child = job({.key = "child"}, works());
  expect_run("");
  expect(!root.is_queued() && !root.is_finished());
  expect(c->enqueue_job(root) == root && root.is_queued());
  expect(add({.key = "parent"}, runs(child)).is_queued());
  expect_run("+root, -root, +child, -child");
  expect(!root.is_queued() && !root.is_child() && child.is_child());
}

TEST_F(Queues, QUE_2_by_default_a_job_is_nameless_cancellable_and_at_home_in_any_state) {
  const SoloJob<> plain = c->enqueue(sleeps(24h));
  const auto next = add({}, sleeps());
  expect_after(1h, "");
  set(Off{});
  expect(plain.is_running() && !plain.is_cancelled() && next.is_queued());
  expect(!plain.key().has_value() && plain.is_cancellable());
  expect_text(to_string(plain), "Job()");
  plain.cancel();
  expect_run("");
  expect_outcome(plain, "Cancelled(manual)");
  expect_outcome(next, "Done()");
  expect_state("Off");
}

template <class C>
constexpr int public_members = int {
  requires(C & controller, Body body) { controller.job(body); }  // namespace queue_test
}
+ int {
  requires(C & controller, Body body) { controller.enqueue(body); }
}
+ int {
  requires(C & controller, SoloJob<> made) { controller.enqueue_job(made); }
}
+ int {
  requires(C & controller) { controller.queue(); }
}
+ int {
  requires(C & controller) { controller.current(); }
}
+ int {
  requires(C & controller) { controller.last_job_where(nullptr); }
}
+ int {
  requires(C & controller) { controller.has_listeners(); }
}
+ int{requires(C & controller){controller.external_set_state(Off{});
}  // namespace queue_test
}
;

TEST_F(Queues, QUE_3_only_a_subclass_reaches_the_queue_and_the_external_write) {
  EXPECT_EQ(public_members<Controller<State>>, 0);
  EXPECT_EQ(public_members<Open>, 8);
}

TEST_F(Queues, QUE_4_a_job_runs_unawaited_and_ends_in_one_of_three_ways) {
  const auto done = add({}, [](Ctx) { return 7; });
  const auto failed = add({.key = "failed"}, fails());
  const auto cancelled = add({}, fails_regardless(1s));
  const auto outcome = failed.done();
  cancelled.ignore_failure();
  expect(done.outcome() == nullptr);
  expect_after(10ms, "");
  expect_outcome(done, "Done(7)");
  expect(loop.run(done.value()) == 7);
  expect(loop.run(outcome).failed().path()[0].job == "Job(failed)");
  outside(value_of(failed));
  outside(end_of(cancelled.cancel()));
  outside(value_of(cancelled));
  expect_after(999ms, "caught boom");
  expect_after(1ms, "got it, caught Cancelled(manual)");
}

enum class Op { load, save };

TEST_F(Queues, QUE_5_D_13_keys_may_be_composite_and_describe_is_called_on_demand) {
  const auto describe = [this] {
    log("described");
    return "label";
  };
  const auto first = add({.key = {Op::load, "a", 1}, .describe = describe}, sleeps());
  const Policy policy = Policy::droppable;
  expect(add({.key = {Op::load, std::string("a"), 1L}, .policy = policy}, sleeps()) == first);
  expect(add({.key = {Op::load, "a", 2}, .policy = policy}, sleeps()) != first);
  expect_text(to_string(add({.key = Op::save}, sleeps())), "Job(Op::save)");
  expect_run("");
  expect_text(to_string(first), "Job((Op::load, a, 1): label)");
  expect_log("described");
}

TEST_F(Queues, QUE_6_a_root_keeps_the_slot_to_its_handler_and_its_failure_stops_nothing) {
  add({.key = "a", .if_failed = gives(Off{})}, [this](Ctx ctx) {
    ctx.start(job({.key = "child"}, works()));
    ctx.on_dispose(slowly(10ms, "cleaned"));
    throw Boom();
  }).ignore_failure();
  add({.key = "b"});
  expect_run("+child, -child, cleaned, handler, +b, -b");
}

TEST_F(Queues, QUE_7_a_root_starts_on_a_later_turn_in_which_refused_heads_are_skipped) {
  loop.run();
  loop.post(log.note("before"));
  watch(add({.key = "x", .can_start = below(0)}));
  watch(add({.key = "y", .keep_while = below(0)}));
  add({.key = "a"});
  loop.post(log.note("after"));
  expect_log("");
  expect_run(
      "before, x Cancelled(rules: can_start), y Cancelled(rules: keep_while), +a, after, -a");
}

TEST_F(Queues, QUE_8_handler_then_on_finish_then_the_next_root_and_only_then_the_waiters) {
  log_jobs();
  SoloJob<> a;
  const auto look = [&] {
    log(a.outcome_text());
    loop.post(log.note("same turn over"));
  };
  a = add({.key = "a", .if_failed = gives(Off{}, look)}, fails());
  add({.key = "b"}, sleeps());
  outside(value_of(a));
  expect_after(10ms,
               "start a, error a boom later, handler, Failed(boom), finish a Failed(boom), "
               "same turn over, start b, caught boom");
  expect_run("finish b Done()");
}

TEST_F(Queues, QUE_8_that_order_holds_for_roots_that_never_suspend) {
  loop.run();
  const auto note = [this](Ctx ctx) { log(name(ctx.job())); };
  const auto a = job({.key = "a"}, note);
  outside(value_of(a));
  loop.run();
  c->enqueue_job(a);
  add({.key = "b"}, note);
  add({.key = "c"}, note);
  expect_run("a, b, got it, c");
}

TEST_F(Queues, QUE_9_jobs_join_at_the_tail_or_with_first_at_the_head) {
  running({.key = "r"});
  add({.key = "a"});
  add({.key = "b", .first = true});
  add({.key = "c"});
  c->enqueue_job(job({.key = "d"}, works()), {.first = true});
  expect_queue("d b a c");
  expect_run("-r, +d, -d, +b, -b, +a, -a, +c, -c");
}

TEST_F(Queues, QUE_19_a_timeout_counts_from_the_start_of_the_body) {
  add({}, sleeps(1s));
  watch(add({.key = "a", .timeout = 5ms}));
  expect_after(1004ms, "+a");
  expect_after(1ms, "a Cancelled(timeout)");
  log_thrown([&] { job({.timeout = 0ms}, works()); });
  log_thrown([&] { job({.timeout = -1ms}, works()); });
  log_thrown([&] { add({.cancellable = false, .timeout = 1ms}); });
  expect_run("ArgumentError, ArgumentError, ArgumentError");
}

TEST_F(Queues, QUE_20_removals_spare_the_running_root_and_unless_forced_the_uncancellable) {
  const auto root = running({.key = "a"});
  const Queue queue = c->queue();
  const auto firm = add({.key = "a", .cancellable = false});
  add({.key = "b", .cancellable = false});
  add({.key = "c", .cancellable = false});
  const auto last = add({.key = "a"});
  expect(queue.last_where(keyed("a")) == last && !queue.last_where(keyed("z")));
  expect(!queue.remove(root, {.force = true}) && !queue.remove(firm));
  expect(queue.remove_where(keyed("a")) == 1 && queue.clear() == 0);
  expect_queue("a b c");
  expect(queue.remove(firm, {.force = true}));
  expect(queue.remove_where(keyed("b"), {.force = true}) == 1);
  expect_queue("c");
  expect(queue.clear({.force = true}) == 1);
  expect_run("-a");
}

struct Stale : CancelReason {
  std::string name() const override { return "stale"; }
};

TEST_F(Queues, QUE_21_RSN_7_removals_count_take_a_reason_and_walk_a_snapshot_from_the_head) {
  const Queue queue = c->queue();
  expect(queue.is_empty());
  const auto a = watch(add({.key = "a"}));
  const auto b = watch(add({.key = "b"}));
  const auto d = watch(add({.key = "d"}));
  watch(add({.key = "e"}));
  expect(queue.length() == 4 && !queue.is_empty());
  expect(queue.remove(a, {.reason = Stale()}) && !queue.remove(a) && !queue.remove(AnyJob()));
  b.when_cancelled([&] {
    queue.remove(d);
    add({.key = "late"});
  });
  expect(queue.clear({.reason = Stale()}) == 2);
  expect_log("a Cancelled(stale), d Cancelled(manual), b Cancelled(stale), e Cancelled(stale)");
  expect_run("+late, -late");
}

TEST_F(Queues, QUE_21_a_queue_removes_only_its_own_jobs_and_survives_its_predicates) {
  const auto other = solo::make<Open>(loop);
  const SoloJob<> foreign = other->enqueue(sleeps());
  expect(!c->queue().remove(foreign) && foreign.is_queued());
  add({.key = "a"});
  add({.key = "b"});
  add({.key = "c"});
  log_thrown([&] { c->queue().remove_where(nullptr); });
  log_thrown([&] { c->queue().remove_where([](const AnyJob&) -> bool { throw Boom(); }); });
  const AnyJob found = c->queue().last_where([](const AnyJob& candidate) {
    if (name(candidate) == "c") candidate.cancel();
    return name(candidate) == "a";
  });
  expect_text(name(found), "a");
  expect_run("ArgumentError, boom, +a, -a, +b, -b");
}

TEST_F(Queues, QUE_22_a_ready_job_overtakes_a_group_that_is_still_in_its_window) {
  const auto events = c->collect<int>({.key = "group", .timing = debounce(50ms)},
                                      [this](Ctx, const std::vector<int>&) { log("group"); });
  events.add(1);
  add({.key = "a"});
  expect_queue("group a");
  expect_after(49ms, "+a, -a");
  expect_after(1ms, "group");
}

TEST_F(Queues, QUE_23_a_queued_job_ends_at_once_unless_it_is_not_cancellable) {
  const auto cancelled = add({.key = "a"});
  const auto removed = add({.key = "b"});
  const auto firm = add({.key = "firm", .cancellable = false});
  expect(cancelled.cancel().is_finished());
  c->queue().remove(removed);
  expect(!cancelled.outcome()->cancelled().started() && !removed.outcome()->cancelled().started());
  watch(firm.cancel(), "cancel over");
  expect_queue("firm");
  expect_run("+firm, -firm, cancel over");
  expect_outcome(firm, "Done()");
}

TEST_F(Queues, QUE_24_current_lasts_through_the_handler_and_look_ups_prefer_the_queue) {
  use_hooks();
  const auto look = [&] {
    log(name(c->current()) + (c->last_job_where(keyed("a")) ? " found" : " not found"));
  };
  hooks.finish = [&](const AnyJob& ended) {
    if (!ended.outcome()->is_cancelled()) look();
  };
  expect(!c->current());
  const auto root = add({.key = "a", .if_failed = gives(Off{}, look)}, fails());
  root.ignore_failure();
  expect(!c->current());
  expect_after(0ms, "");
  expect(c->current() == root && c->last_job_where(keyed("a")) == root);
  expect(!c->last_job_where(keyed("b")));
  add({.key = "a"});
  const auto last = add({.key = "a"});
  expect(c->last_job_where(keyed("a")) == last);
  c->queue().clear();
  expect_run("handler, a not found, nobody not found");
  running({.key = "a"}).cancel();
  look();
  expect_run("a not found");
}

/// Calls `action` from the `can_start` of a job with the key `a`, which is followed by `b`.
class Vetting : public ControllerTest {
 public:
  void while_vetted(Callback<void()> action) {
    const Test rule = [action](const State&) {
      action();
      return true;
    };
    vetted = watch(add({.key = "a", .can_start = rule}));
    add({.key = "b"});
    loop.run();
  }
  SoloJob<> vetted;
};

TEST_F(Vetting, QUE_25_the_job_is_hidden_but_found_by_look_ups_and_policies) {
  while_vetted([&] {
    expect(!vetted.is_queued() && !c->current() && c->queue().length() == 1);
    expect_queue("b");
    expect(c->queue().last_where(keyed("a")) == vetted);
    expect(c->last_job_where(keyed("a")) == vetted);
    expect(add({.key = "a", .policy = Policy::droppable}) == vetted);
    add({.key = "c", .first = true});
  });
  expect_log("+a, -a, a Done(), +c, -c, +b, -b");
}

TEST_F(Vetting, QUE_25_the_job_is_the_head_even_for_a_look_up_after_a_first) {
  SoloJob<> later;
  while_vetted([&] {
    later = add({.key = "a", .first = true}, sleeps());
    expect(c->queue().last_where(keyed("a")) == later);
    expect(add({.key = "a", .policy = Policy::droppable}) == later);
  });
  expect_log("+a, -a, a Done(), +b, -b");
}

TEST_F(Vetting, QUE_25_ended_from_its_own_rule_the_job_never_starts) {
  while_vetted([&] { expect(c->queue().remove(vetted)); });
  expect_log("a Cancelled(manual), +b, -b");
  while_vetted([&] { expect(c->queue().clear() == 2); });
  expect_log("a Cancelled(manual)");
  while_vetted([&] { c->cancel_all(); });
  expect_log("a Cancelled(manual)");
  while_vetted([&] { add({.key = "a", .policy = Policy::replace}, sleeps()); });
  expect_log("a Cancelled(replaced), +b, -b");
  while_vetted([&] { watch(c->close(), "closed"); });
  expect_log("a Cancelled(closed), closed");
}

TEST_F(Queues, QUE_26_cancel_all_clears_the_queue_then_cancels_the_root_and_stays_open) {
  const auto root = watch(add({.key = "root"}, cleans()));
  expect_after(0ms, "");
  root.when_cancelled(log.note("root asked"));
  watch(add({.key = "a"})).when_cancelled([&] { add({.key = "late"}); });
  add({.key = "firm", .cancellable = false});
  watch(c->cancel_all({.reason = Stale()}), "all over");
  expect_log("a Cancelled(stale), root asked");
  expect(!c->is_closed());
  expect_run("cleaned, root Cancelled(stale), all over, +firm, -firm, +late, -late");
}

TEST_F(Queues, QUE_26_force_reaches_the_queue_only) {
  expect(c->cancel_all().is_finished());
  running({.key = "root", .cancellable = false});
  watch(add({.key = "firm", .cancellable = false}));
  watch(c->cancel_all({.force = true}), "all over");
  expect_log("firm Cancelled(manual)");
  expect_run("-root, all over");
}

}  // namespace queue_test
