#include <chrono>
#include <set>
#include <solo/testing/gtest.hpp>
#include <string>
#include <thread>

#include "support/thrown.hpp"

namespace explore_test {

using namespace std::chrono_literals;
using namespace solo::testing;
using solo::JobContext;
using solo::Task;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Fault = Finding::Fault;
using Logs = std::set<std::string>;

/// Adds `letter` to the log after each of its waits of 10 ms.
Task<> write_letters(std::string& log, char letter, int count) {
  for (int index = 0; index < count; ++index) {
    co_await operation(std::string(1, letter), 10ms);
    log += letter;
  }
}

solo::Job<> spawn_writer(TestLoop& loop, std::string& log, char letter, int count = 1) {
  return solo::spawn(loop, {.key = letter}, [&log, letter, count](JobContext) {
    return write_letters(log, letter, count);
  });
}

class Writer : public solo::Controller<int> {
 public:
  Writer(solo::Init init, std::string& log) : Controller(init, 0), log_(log) {}
  ~Writer() override { log_ += '~'; }

  solo::Job<> write(char letter) {
    return enqueue([this, letter](Context<>) { return write_letters(log_, letter, 1); });
  }
  void set(int value) { external_set_state(value); }

 private:
  std::string& log_;
};

/// Every log that the scenario can end with.
Logs logs_of(const solo::Callback<void(TestLoop&, std::string&)>& scenario,
             const ExploreOptions& options) {
  Logs logs;
  EXPECT_TRUE(ExploresCleanly(
      [&](TestLoop& loop) {
        std::string log;
        scenario(loop, log);
        logs.insert(log);
      },
      options));
  return logs;
}

Finding finding_in(const solo::Callback<void(TestLoop&)>& scenario,
                   const ExploreOptions& options = {}) {
  return explore(scenario, options).finding.value_or(Finding{.message = "passed"});
}

void three_writers(TestLoop& loop, std::string& log) {
  for (const char letter : {'a', 'b', 'c'}) spawn_writer(loop, log, letter);
  loop.run();
}

void three_writers_unlogged(TestLoop& loop) {
  std::string log;
  three_writers(loop, log);
}

TEST(Explore, cancels_a_root_before_each_wait_ends_and_after_its_body) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    const auto job = solo::spawn(loop, [&log](JobContext ctx) -> Task<> {
      co_await write_letters(log, 'a', 1);
      auto child = ctx.child([&log](JobContext) { return write_letters(log, 'b', 2); });
      co_await ctx.run(child);
    });
    loop.run();
    log += job.is_cancelled() ? "!" : ".";
  };
  EXPECT_THAT(logs_of(scenario, {}), ElementsAre("!", "a!", "ab!", "abb!", "abb."));
}

TEST(Explore, cancels_a_job_whose_wait_is_over_before_it_resumes) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    const auto job = solo::spawn(loop, [&log](JobContext ctx) {
      ctx.on_cancel(
          [&log, ctx] { log += std::to_string(ctx.loop().now().time_since_epoch() / 1ms); });
      return write_letters(log, 'a', 1);
    });
    loop.run();
  };
  EXPECT_THAT(logs_of(scenario, {}), ElementsAre("0", "10", "a"));
}

TEST(Explore, spares_what_run_awaits_and_what_may_cancel_refuses) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    loop.run(write_letters(log, 'r', 1));
    three_writers(loop, log);
  };
  const auto is_b = [](const solo::AnyJob& job) { return job.key() == 'b'; };
  EXPECT_THAT(logs_of(scenario, {.timer_order = false, .may_cancel = is_b}),
              ElementsAre("rabc", "rac"));
}

TEST(Explore, tries_every_order_of_timers_that_are_due_together_once) {
  EXPECT_THAT(logs_of(three_writers, {.cancel = false}),
              ElementsAre("abc", "acb", "bac", "bca", "cab", "cba"));
  const Report report = explore(three_writers_unlogged, {.cancel = false});
  EXPECT_EQ(to_string(report), "6 runs passed: exhaustive, as there is no other run.\n");
  EXPECT_TRUE(report.is_complete);
}

TEST(Explore, keeps_the_order_of_turns_of_a_queue_and_of_unequal_timers) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    auto writer = solo::make<Writer>(loop, log);
    loop.post([&log] { log += '1'; });
    loop.post([&log] { log += '2'; });
    writer->write('a');
    writer->write('c');
    solo::spawn(loop, [&log](JobContext) -> Task<> {
      co_await solo::sleep(15ms);
      log += 'b';
    });
    loop.run();
  };
  EXPECT_THAT(logs_of(scenario, {.cancel = false}), ElementsAre("12abc~"));
}

TEST(Explore, closes_in_both_modes_at_each_step) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    auto writer = solo::make<Writer>(loop, log);
    writer->write('a');
    writer->write('b');
    loop.run();
    writer->write('c');
    loop.run();
  };
  EXPECT_THAT(logs_of(scenario, {.cancel = false, .close = true, .depth = 1}),
              ElementsAre("abc~", "ab~", "a~", "~"));

  const auto never_drains = [](TestLoop& loop) {
    std::string log;
    auto writer = solo::make<Writer>(loop, log);
    invariant(loop, "no drain", [&] { return !writer->is_draining(); });
    loop.run();
  };
  EXPECT_THAT(finding_in(never_drains, {.close = true}).interventions,
              ElementsAre("Writer begins to drain while it is idle"));
}

TEST(Explore, drops_the_marked_owner_at_each_step) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    auto writer = solo::make<Writer>(loop, log);
    may_drop(writer);
    writer->write('a');
    writer->write('b');
    loop.run();
    log += writer ? "kept" : "";
  };
  EXPECT_THAT(logs_of(scenario, {.cancel = false, .drop = true}),
              ElementsAre("abkept~", "ab~", "a~", "~"));
}

TEST(Explore, fails_each_operation_at_its_end_with_its_own_error) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    log = support::thrown_by([&] {
      loop.run([]() -> Task<> {
        co_await operation("read", 1ms);
        co_await operation("write", 2ms).failing_with(support::Boom("disk full"));
      }());
    });
    log += " " + std::to_string(loop.elapsed() / 1ms);
  };
  EXPECT_THAT(logs_of(scenario, {.failures = true}),
              ElementsAre("disk full 3", "nothing 3", "read failed 1"));
  EXPECT_THAT(logs_of(scenario, {}), ElementsAre("nothing 3"));
}

TEST(Explore, varies_latencies) {
  const auto taking = [](solo::Duration latency) {
    return [latency](TestLoop& loop, std::string& log) {
      loop.run(operation("read", latency));
      log = std::to_string(loop.elapsed() / 1ms);
    };
  };
  EXPECT_THAT(logs_of(taking(8ms), {.latencies = true}), ElementsAre("0", "16", "4", "8", "80"));
  EXPECT_THAT(logs_of(taking(0ms), {.latencies = true}), ElementsAre("0", "10", "2"));
}

TEST(Explore, an_operation_is_a_sleep_on_any_other_loop) {
  TestLoop loop;
  std::string log;
  const solo::Job<> job = spawn_writer(loop, log, 'a', 3);
  loop.advance(25ms);
  job.cancel();
  loop.run();
  EXPECT_EQ(log, "aa");
  EXPECT_EQ(loop.elapsed(), 25ms);
}

TEST(Explore, gives_the_same_chances_however_quick_another_thread_is) {
  std::set<std::size_t> runs;
  for (const solo::Duration work : {solo::Duration(0ms), solo::Duration(2ms)}) {
    const auto scenario = [work](TestLoop& loop) {
      race(loop, "click", [] {});
      loop.run(solo::offload([work] { std::this_thread::sleep_for(work); }));
      loop.run();
    };
    const Report report = explore(scenario, {.races = true});
    EXPECT_TRUE(report.is_complete) << report;
    runs.insert(report.runs);
  }
  EXPECT_EQ(runs.size(), 1U);
}

TEST(Explore, waits_for_work_on_other_threads) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    solo::spawn(loop, [&log](JobContext ctx) -> Task<> {
      log += co_await ctx.offload([] { return 't'; });
      co_await write_letters(log, 'a', 1);
    });
    loop.run();
  };
  EXPECT_THAT(logs_of(scenario, {}), ElementsAre("", "t", "ta"));
}

TEST(Explore, races_actions_against_jobs_and_each_other) {
  const auto scenario = [](TestLoop& loop, std::string& log) {
    spawn_writer(loop, log, 'a');
    race(loop, "x", [&log] { log += 'x'; });
    race(loop, "y", [&log] { log += 'y'; });
    loop.run();
  };
  EXPECT_THAT(logs_of(scenario, {.cancel = false}), ElementsAre("axy"));
  EXPECT_THAT(logs_of(scenario, {.cancel = false, .races = true}),
              ElementsAre("axy", "ayx", "xay", "xya", "yax", "yxa"));
}

TEST(Explore, an_exception_from_the_scenario_or_an_action_is_a_finding) {
  const Finding thrown = finding_in([](TestLoop&) { throw support::Boom(); });
  EXPECT_EQ(thrown.fault, Fault::exception);
  EXPECT_EQ(thrown.story, "  =>     0 ms  The scenario throws: boom\n");
  EXPECT_EQ(thrown.token, "run");

  const Finding in_action = finding_in([](TestLoop& loop) {
    race(loop, "click", [] { throw support::Boom(); });
    loop.run();
  });
  EXPECT_THAT(in_action.message, HasSubstr("throws: boom"));

  const Finding cancelled = finding_in([](TestLoop& loop) {
    std::string log;
    loop.run(spawn_writer(loop, log, 'a'));
  });
  EXPECT_THAT(cancelled.message, HasSubstr("Cancelled(manual)\nAny job may be cancelled"));
}

TEST(Explore, an_uncaught_error_is_a_finding_unless_the_scenario_takes_it) {
  const auto scenario = [](TestLoop& loop) {
    std::string log;
    spawn_writer(loop, log, 'a');
    loop.run();
  };
  const Finding finding = finding_in(scenario, {.failures = true});
  EXPECT_EQ(finding.fault, Fault::uncaught_error);
  EXPECT_THAT(finding.message, HasSubstr("a failed\n  in Job(a), made at " __FILE__));

  const auto handled = [&](TestLoop& loop) {
    loop.on_uncaught([](const solo::Failed&) {});
    scenario(loop);
  };
  EXPECT_TRUE(ExploresCleanly(handled, {.failures = true}));
}

TEST(Explore, a_state_invariant_sees_the_present_state_and_one_that_passes_within_a_turn) {
  for (const int forbidden : {0, 1}) {
    const Finding finding = finding_in([forbidden](TestLoop& loop) {
      std::string log;
      auto writer = solo::make<Writer>(loop, log);
      invariant(writer, "allowed", [forbidden](int state) { return state != forbidden; });
      writer->set(1);
      writer->set(2);
    });
    EXPECT_EQ(finding.fault, Fault::invariant);
    EXPECT_THAT(finding.message, HasSubstr("The state is " + std::to_string(forbidden)));
  }
}

TEST(Explore, an_invariant_that_throws_is_broken) {
  const Finding finding = finding_in([](TestLoop& loop) {
    invariant(loop, "calm", []() -> bool { throw support::Boom(); });
    loop.run();
  });
  EXPECT_EQ(finding.fault, Fault::invariant);
  EXPECT_THAT(finding.message, HasSubstr("throws: boom"));
}

TEST(Explore, a_job_that_keeps_busy_never_ends) {
  for (const bool sleeps : {false, true}) {
    const auto scenario = [sleeps](TestLoop& loop) {
      solo::spawn(loop, {.key = "retry"}, [sleeps](JobContext) -> Task<> {
        while (sleeps) co_await solo::sleep(1s);
        for (;;) co_await solo::yield();
      });
      loop.run();
      ADD_FAILURE() << "the scenario went on";
    };
    const Finding finding = finding_in(scenario, {.max_steps = 1500});
    EXPECT_EQ(finding.fault, Fault::never_ends);
    EXPECT_THAT(finding.message, HasSubstr("busy after 1500 steps:\nNo controller\n  Job(retry)"));
  }
}

TEST(Explore, nothing_of_a_job_runs_after_its_scenario_has_returned) {
  int cleanups = 0;
  const Finding finding = finding_in([&cleanups](TestLoop& loop) {
    solo::spawn(loop, [&cleanups](JobContext ctx) {
      ctx.on_dispose([&cleanups] { ++cleanups; });
      return solo::sleep(1s);
    });
    loop.advance(1ms);
  });
  EXPECT_EQ(finding.fault, Fault::never_ends);
  EXPECT_EQ(cleanups, 0);
}

TEST(Explore, work_beside_a_job_and_an_action_must_end_too) {
  const Finding beside = finding_in([](TestLoop& loop) {
    loop.run(
        solo::spawn(loop, [](JobContext ctx) { ctx.unattended([] { return solo::sleep(1s); }); }));
  });
  EXPECT_THAT(beside.message, HasSubstr("work beside Job(), waiting for a timer"));

  const Finding action = finding_in([](TestLoop& loop) { race(loop, "click", [] {}); });
  EXPECT_THAT(action.message, HasSubstr("returns before \"click\""));
}

/// It fails only if three of its eight operations do.
void tolerates_two_failures(TestLoop& loop) {
  int failures = 0;
  for (int index = 0; index < 8; ++index) {
    const std::string error = support::thrown_by([&] { loop.run(operation("ping", 1ms)); });
    if (error != "nothing") ++failures;
  }
  require(failures < 3, "few fail");
}

TEST(Explore, says_how_far_it_was_exhaustive) {
  const ExploreOptions options{.cancel = false, .failures = true, .random_runs = 0};
  const Report report = explore(tolerates_two_failures, options);
  // None, any one of 8, and any two.
  EXPECT_EQ(to_string(report), "37 runs passed: exhaustive up to 2 interventions.\n");
  EXPECT_FALSE(report.is_complete);

  EXPECT_EQ(to_string(explore(three_writers_unlogged,
                              {.cancel = false, .depth = 1, .random_runs = 7, .seed = 5})),
            "11 runs passed: exhaustive up to 1 intervention, with 7 at random (seed 5).\n");
}

TEST(Explore, a_depth_that_does_not_fit_gets_random_runs) {
  const Report report = explore(three_writers_unlogged, {.max_runs = 30, .random_runs = 0});
  EXPECT_EQ(report.exhaustive_depth, 1U);
  EXPECT_EQ(report.runs, 30U);
  EXPECT_GT(report.random_runs, 0U);
}

TEST(Explore, shrinks_a_random_finding_and_repeats_it_by_its_seed) {
  std::set<std::string> tokens;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const ExploreOptions options{.failures = true, .latencies = true, .depth = 1, .seed = seed};
    const Report report = explore(tolerates_two_failures, options);
    ASSERT_FALSE(report.ok());
    EXPECT_THAT(report.finding->interventions,
                ElementsAre(HasSubstr("fail"), HasSubstr("fail"), HasSubstr("fail")));
    EXPECT_FALSE(report.finding->is_minimal);
    EXPECT_THAT(to_string(report), HasSubstr("found at random, seed " + std::to_string(seed)));
    EXPECT_EQ(finding_in(tolerates_two_failures, options).token, report.finding->token);
    tokens.insert(report.finding->token);
  }
  EXPECT_GT(tokens.size(), 1U);
  EXPECT_TRUE(finding_in(tolerates_two_failures, {.failures = true}).is_minimal);
}

TEST(Explore, shrinks_when_leaving_one_intervention_out_shifts_another) {
  // Every failure of the first operation adds steps before the one at which the click must come.
  const auto scenario = [](TestLoop& loop) {
    bool is_fragile = false;
    race(loop, "click", [&] { require(!is_fragile, "not now"); });
    loop.run([](bool& fragile) -> Task<> {
      for (bool is_done = false; !is_done;) {
        try {
          co_await operation("connect", 1ms);
          is_done = true;
        } catch (const InjectedFailure&) {
        }
      }
      fragile = true;
      co_await solo::yield();
      fragile = false;
    }(is_fragile));
    loop.run();
  };
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Finding finding = finding_in(
        scenario, {.failures = true, .races = true, .depth = 0, .random_runs = 5000, .seed = seed});
    EXPECT_THAT(finding.interventions, ElementsAre(HasSubstr("\"click\""))) << seed;
  }
}

TEST(Explore, a_token_makes_one_run_whatever_the_options) {
  const Finding found = finding_in(tolerates_two_failures, {.failures = true, .depth = 3});
  int runs = 0;
  const auto counted = [&runs](TestLoop& loop) {
    ++runs;
    tolerates_two_failures(loop);
  };
  EXPECT_EQ(finding_in(counted, {.replay = found.token}).story, found.story);
  EXPECT_EQ(runs, 1);
  EXPECT_THAT(explore(three_writers_unlogged, {.replay = found.token}).warnings,
              ElementsAre(HasSubstr("no chance came")));
}

TEST(Explore, a_story_keeps_the_last_states_before_each_event) {
  const Finding finding = finding_in([](TestLoop& loop) {
    std::string log;
    auto writer = solo::make<Writer>(loop, log);
    for (const int state : {1, 2, 3, 4, 5, 5, 6}) writer->set(state);
    loop.advance(1500us);
    throw support::Boom("two\nlines");
  });
  EXPECT_EQ(finding.story,
            "               ...\n"
            "         0 ms  Writer writes 3\n"
            "         0 ms  Writer writes 4\n"
            "         0 ms  Writer writes 5\n"
            "         0 ms  Writer writes 6\n"
            "  =>   1.5 ms  The scenario throws: two\n"
            "               lines\n");
}

TEST(Explore, warns_of_options_and_marks_that_do_nothing) {
  const auto scenario = [](TestLoop& loop) {
    race(loop, "click", [] {});
    loop.run();
  };
  EXPECT_THAT(explore(scenario, {.cancel = false, .drop = true}).warnings,
              ElementsAre("the option drop had nothing to act on: it needs may_drop",
                          "the option races is off, although the scenario calls race"));
  EXPECT_THAT(explore(three_writers_unlogged).warnings, IsEmpty());
}

TEST(Explore, claims_nothing_of_a_scenario_that_does_not_repeat) {
  int runs = 0;
  const Report fickle = explore([&runs](TestLoop& loop) {
    if (runs++ == 0) three_writers_unlogged(loop);
  });
  EXPECT_FALSE(fickle.exhaustive_depth);
  EXPECT_THAT(fickle.warnings, ElementsAre(HasSubstr("did not repeat")));

  runs = 0;
  const Report flaky = explore([&runs](TestLoop&) { require(runs++ != 0, "warm"); });
  EXPECT_FALSE(flaky.ok());
  EXPECT_THAT(flaky.warnings, ElementsAre(HasSubstr("passed when it was repeated")));
}

TEST(Explore, refuses_bad_arguments_and_marks_on_other_loops) {
  using support::thrown_by;
  for (const char* token : {"c0.0.1", "run-", "run-q0.0.1", "run-c0.0", "run-c0.0.0", "run-c0.0.1 ",
                            "run-c99999999999.0.1"}) {
    EXPECT_EQ(thrown_by([token] { return explore(three_writers_unlogged, {.replay = token}); }),
              "ArgumentError")
        << token;
  }
  EXPECT_EQ(thrown_by([] { return explore({}); }), "ArgumentError");
  EXPECT_EQ(thrown_by([] { return explore(three_writers_unlogged, {.max_runs = 0}); }),
            "ArgumentError");

  std::string log;
  TestLoop loop;
  solo::Owned<Writer> writer;
  EXPECT_EQ(thrown_by([&] { may_drop(writer); }), "ArgumentError");
  writer = solo::make<Writer>(loop, log);
  EXPECT_EQ(thrown_by([&] { may_drop(writer); }), "StateError");
  EXPECT_EQ(thrown_by([&] { race(loop, "click", [] {}); }), "StateError");
  EXPECT_EQ(thrown_by([&] { race(loop, "click", {}); }), "ArgumentError");
  EXPECT_EQ(thrown_by([&] { invariant(loop, "calm", [] { return true; }); }), "StateError");
}

}  // namespace explore_test
