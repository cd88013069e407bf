// The rules that give a layer above the core its powers, seen through the controller.

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace engine_test {

using namespace job_fixture;

struct Machine : Controller<int> {
  explicit Machine(const Init& init) : Controller(init, 0) {}
  using Controller::enqueue;
  using Controller::external_set_state;
  using Controller::job;
};

class Engine : public JobTest {
 public:
  static auto adapted(const Body& body) {
    return [body](Machine::Context<> ctx) { return body(ctx); };
  }
  /// Enqueues the body, and lets it start.
  Job<> run(EnqueueOptions<int> options, const Body& body) {
    const Job<> job = machine->enqueue(std::move(options), adapted(body));
    loop.advance(0ms);
    return job;
  }
  ChildJob<> child(SoloJobOptions<int> options, const Body& body) {
    return machine->job(std::move(options), adapted(body));
  }

  const Rule<int, int> is_zero = [](int state) { return state == 0; };
  Owned<Machine> machine = solo::make<Machine>(loop);
};

TEST_F(Engine, CAN_17_a_forced_cancellation_is_neither_refused_nor_held) {
  const auto holder =
      run({.keep_while = is_zero}, [](Ctx ctx) { return ctx.uncancellable(sleep(1s)); });
  holder.cancel();
  machine->external_set_state(1);
  expect_after(0ms, "");
  expect_outcome(holder, "Cancelled(rules: keep_while)");

  machine->external_set_state(0);
  const auto refuser = run({.cancellable = false, .keep_while = is_zero}, sleeps(1s));
  const auto queued = run({.cancellable = false}, sleeps(1s));
  queued.cancel();
  machine->external_set_state(1);
  EXPECT_TRUE(refuser.is_cancelled() && queued.is_queued());
}

TEST_F(Engine, CAN_18_a_rule_is_consulted_at_the_checkpoints_of_each_wait) {
  const auto rule = [&](int) { return log("rule"), true; };
  const auto step_child = child({}, [&](Ctx) { return step(1ms, "run"); });
  run({.keep_while = rule}, [&](Ctx ctx) -> Task<> {
    log.take();
    co_await ctx.join(step(1ms, "join"));
    co_await ctx.abandonable(step(1ms, "abandonable"));
    co_await ctx.uncancellable(step(1ms, "section"));
    co_await step(1ms, "plain");
    co_await ctx.run(step_child);
    log("group");
    co_await ctx.run_all();
  });
  expect_run("rule, join, rule, rule, abandonable, rule, section, plain, run, rule, group, rule");
}

TEST_F(Engine, CHI_4_a_job_of_another_engine_is_an_argument_error) {
  const auto foreign = child({}, sleeps(0ms));
  start({}, lends(1ms));
  log_thrown([&] { kept->start(foreign); });
  EXPECT_FALSE(foreign.is_child());
  expect_run("ArgumentError");
}

TEST_F(Engine, CHI_10_a_veto_cancels_the_child_and_one_that_throws_fails_it_unanswered) {
  const auto vetoed = child({.can_start = [](int) { return false; }}, lends(0ms));
  const auto broken = child({.can_start = [](int) -> bool { throw Boom(); }}, lends(0ms));
  run({}, [&](Ctx ctx) -> Task<> {
    log_thrown([&] { ctx.start(broken); });
    const Body run_vetoed = runs(vetoed);
    co_await attempt(run_vetoed(ctx));
  });
  expect_run("boom, caught Cancelled(rules: can_start)");
  expect_outcome(broken, "Failed(boom)");
  EXPECT_FALSE(kept);
}

TEST_F(Engine, ERR_10_ERR_11_an_expected_error_needs_no_answer_in_a_job_or_its_children) {
  const auto is_boom = [](const Failed& failure) { return failure.is<Boom>(); };
  const auto job = run({.is_expected_error = is_boom}, [&](Ctx ctx) {
    ctx.on_dispose(throws("stray"));
    ctx.start(child({}, fails(1ms, "child's")));
    ctx.start(child({.is_expected_error = [](const Failed&) { return false; }}, fails(1ms, "own")));
    return fail(2ms);
  });
  job.when_finished(throws("listener's"));
  expect_run("uncaught own, uncaught listener's");
  expect_outcome(job, "Failed(boom)");
  job.shared();
  expect_run("uncaught boom");
}

TEST_F(Engine, SHR_6_a_job_that_others_may_be_handed_cannot_be_continued_directly) {
  const auto job = run({.key = 1, .policy = Policy::droppable}, sleeps(1ms));
  log_thrown([&] { job.then(sleeps(0ms)); });
  watch(job.shared().then({.key = "next"}, sleeps(0ms)));
  expect_run("StateError, next Done()");
}

TEST_F(Engine, D_6_D_7_a_snapshot_and_a_running_job_outlast_writes_and_the_controller_s_handle) {
  const auto snapshot = machine->current_state();
  machine->external_set_state(1);
  const auto job = run({.cancellable = false}, [&](Ctx) { return step(1ms, "ran on"); });
  {
    const auto dropped = std::move(machine);
  }
  expect_run("ran on");
  expect_outcome(job, "Done()");
  EXPECT_EQ(*snapshot, 0);
}

TEST_F(Engine, CAN_18_RES_3_GRP_5_a_rule_that_turns_during_a_wait_keeps_its_value_from_the_body) {
  const auto owner = [&](Ctx ctx) { return ctx.join(acquire(5ms, "x"), discard(release())); };
  for (int kind = 0; kind < 3; ++kind) {
    const Duration limit = loop.elapsed() + 2ms;
    const auto job = machine->enqueue(
        {.keep_while = [&](int) { return loop.elapsed() < limit; }},
        [&](Machine::Context<> ctx) -> Task<> {
          const auto gives = machine->job([&](Machine::Context<> own) { return owner(own); });
          if (kind == 0) co_await owner(ctx);
          if (kind == 1) co_await ctx.run(gives, discard(release()));
          if (kind == 2) co_await ctx.run_all(gives);
          log("continued");
        });
    expect_run("release x, ~x");
    expect_outcome(job, "Cancelled(rules: keep_while)");
  }
}

TEST_F(Engine, GRP_3_CHI_10_a_veto_in_a_group_stops_the_branches_that_have_started) {
  for (const Rule<int, int>& veto : {Rule<int, int>([](int) { return false; }),
                                     Rule<int, int>([](int) -> bool { throw Boom(); })}) {
    const auto first = watch(child({.key = "a"}, sleeps(1s)));
    const auto vetoed = child({.key = "b", .can_start = veto}, lends(0ms));
    watch(run({.key = "parent"}, [&](Ctx ctx) -> Task<> {
      co_await sleep(1ms);
      co_await ctx.run_all(first, vetoed);
    }));
    loop.run();
  }
  expect_log(
      "a Cancelled(sibling), parent Cancelled(body: Job(b): Cancelled(rules: can_start)), "
      "a Cancelled(sibling), parent Failed(boom), uncaught boom");
}

}  // namespace engine_test
