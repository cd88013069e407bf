// What a new root does about those with its key.

#include "fixture.hpp"

namespace policy_test {

using namespace controller_fixture;
using enum Policy;

class Policies : public ControllerTest {
 public:
  /// Adds a job with the key `k`, whose start and outcome are logged under `label`.
  SoloJob<> add_k(const char* label, Policy policy, bool cancellable = true) {
    const auto made = job({.key = "k", .cancellable = cancellable}, [this, label](Ctx) -> Task<> {
      log(std::string("+") + label);
      co_await sleep(10ms);
    });
    made.when_finished([this, label, made] { log(label + (" " + made.outcome_text())); });
    return c->enqueue_job(made, {.policy = policy});
  }
};

TEST_F(Policies, QUE_10_sequential_leaves_jobs_of_its_key_alone) {
  add_k("a", sequential);
  expect_after(0ms, "+a");
  add_k("b", sequential);
  add_k("c", sequential);
  expect_run("a Done(), +b, b Done(), +c, c Done()");
}

TEST_F(Policies, QUE_11_RSN_5_droppable_returns_the_job_in_flight) {
  const auto first = add_k("a", droppable);
  expect(add_k("b", droppable) == first);
  expect_log("b Cancelled(duplicate)");
  expect_after(0ms, "+a");
  expect(add_k("c", droppable) == first);
  expect_run("c Cancelled(duplicate), a Done()");
  expect(add_k("d", droppable) != first);
  expect_run("+d, d Done()");
}

TEST_F(Policies, QUE_12_RSN_6_replace_removes_the_cancellable_queued_and_spares_the_running) {
  add_k("a", sequential);
  expect_after(0ms, "+a");
  add_k("b", sequential);
  add_k("firm", sequential, false);
  add_k("c", sequential);
  add_k("e", sequential);
  add({.key = "other"});
  add_k("d", replace);
  expect_log("b Cancelled(replaced), c Cancelled(replaced), e Cancelled(replaced)");
  expect_run("a Done(), +firm, firm Done(), +other, -other, +d, d Done()");
}

TEST_F(Policies, QUE_13_restart_also_cancels_the_running_one_and_waits_for_its_end) {
  const auto root = watch(add({.key = "k"}, cleans()));
  expect_after(0ms, "");
  add_k("b", sequential);
  add_k("c", restart, false);
  expect(root.is_cancelled());
  expect_log("b Cancelled(replaced)");
  expect_after(10ms, "cleaned, k Cancelled(replaced), +c");
  add_k("d", restart);
  expect_after(9ms, "");
  expect_after(1ms, "c Done(), +d");
  add({.key = "other", .policy = restart});
  expect_run("d Done(), +other, -other");
}

TEST_F(Policies, QUE_14_droppable_prefers_the_last_queued_and_skips_a_cancelled_root) {
  const auto root = running({.key = "k"});
  add({.key = "k"});
  const auto last = add({.key = "k"});
  add({.key = "other"});
  const auto match = add({.key = "k", .policy = droppable, .first = true, .cancellable = false});
  expect(match == last && match.is_cancellable());
  expect_queue("k k other");
  c->queue().clear();
  root.cancel();
  expect(add_k("fresh", droppable) != root);
  expect_run("+fresh, fresh Done()");
}

TEST_F(Policies, QUE_14_a_root_that_has_its_outcome_is_no_match) {
  add({.key = "k", .if_failed = gives({}, [&] { add_k("retry", droppable); })}, fails())
      .ignore_failure();
  expect_run("handler, +retry, retry Done()");
}

TEST_F(Policies, QUE_15_the_newcomer_is_at_the_tail_before_the_old_job_is_evicted) {
  add_k("a", sequential).when_cancelled([&] { expect_queue("other k"); });
  add({.key = "other"});
  add_k("b", replace);
  expect_run("a Cancelled(replaced), +other, -other, +b, b Done()");
}

TEST_F(Policies, QUE_15_a_newcomer_that_is_replaced_in_turn_does_not_cancel_the_root) {
  add_k("root", sequential);
  expect_after(0ms, "+root");
  add_k("a", sequential).when_cancelled([&] { add_k("c", replace); });
  add_k("b", restart);
  expect_log("b Cancelled(replaced), a Cancelled(replaced)");
  expect_run("root Done(), +c, c Done()");
}

TEST_F(Policies, QUE_16_policies_never_look_at_children) {
  const auto child = job({.key = "k"}, works());
  add({.key = "parent"}, runs(child));
  expect_after(0ms, "+k");
  expect(add_k("a", droppable) != child);
  add_k("b", restart);
  expect_run("a Cancelled(replaced), -k, +b, b Done()");
}

TEST_F(Policies, QUE_17_a_missing_key_or_another_result_type_leaves_the_job_usable) {
  const auto keyless = job({}, sleeps());
  for (const Policy policy : {droppable, replace, restart}) {
    log_thrown([&] { c->enqueue_job(keyless, {.policy = policy}); });
  }
  const auto number = job({.key = "k"}, [](Ctx) { return 7; });
  add({.key = "k"}, sleeps());
  log_thrown([&] { c->enqueue_job(number, {.policy = droppable}); });
  expect_log("ArgumentError, ArgumentError, ArgumentError, ArgumentError");
  c->enqueue_job(keyless);
  c->enqueue_job(number);
  expect_run("");
  expect_outcome(keyless, "Done()");
  expect_outcome(number, "Done(7)");
}

TEST_F(Policies, QUE_18_the_checks_are_foreign_job_then_key_then_used_then_result_type) {
  const auto refusal = [&](const SoloJob<>& offered) {
    const auto offer = [&] { c->enqueue_job(offered, {.policy = droppable}); };
    return thrown_by(offer) + ": " + message_of(offer);
  };
  const auto other = solo::make<Open>(loop);
  expect(refusal(other->enqueue(sleeps())).starts_with("ArgumentError: Job() was not made by"));
  expect_text(refusal(add({}, sleeps())),
              "ArgumentError: Policy::droppable compares keys, and Job() has none");
  const auto used = add({.key = "k"}, sleeps());
  add({.key = "k"}, [](Ctx) { return 7; });
  expect(refusal(used).starts_with("StateError: Job(k) is in a queue"));
  expect(refusal(job({.key = "k"}, sleeps())).starts_with("ArgumentError: Job(k) gives void"));
  expect_after(10ms, "");
  expect(refusal(used).starts_with("StateError: Job(k) has started"));
  expect_run("");
  expect(refusal(used).starts_with("StateError: Job(k) has ended"));
}

TEST_F(Policies, QUE_18_a_job_that_no_controller_made_is_foreign) {
  log_thrown([&] { c->enqueue_job(deferred([](JobContext) {})); });
  log_thrown([&] { c->enqueue_job(SoloJob<>()); });
  expect_log("ArgumentError, StateError");
}

}  // namespace policy_test
