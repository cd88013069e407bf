#include "lanes/fixture.hpp"

namespace deadline_test {

using namespace lanes_fixture;

class Deadlines : public LanesTest {
 public:
  /// `had` is what its reason says.
  static void expect_timed_out(const Job<>& job, bool started, Duration had) {
    ASSERT_EQ(job.outcome_text(), "Cancelled(timeout)");
    const Cancelled& cancelled = job.outcome()->cancelled();
    EXPECT_EQ(cancelled.started(), started);
    EXPECT_EQ(dynamic_cast<const TimeoutCancelReason&>(cancelled.reason()).timeout, had);
  }
};

TEST_F(Deadlines, DDL_1_it_ends_a_job_in_the_queue_and_one_that_has_started) {
  put(a, "ahead");
  const auto queued = put(a, {.deadline = 5ms}, works("never"));
  const auto started = put(a, {.deadline = loop.now() + 15ms}, works("late"));
  expect_after(5ms, "ahead@0");
  expect_timed_out(queued, false, 5ms);
  EXPECT_EQ(a.queue().length(), 1U);
  expect_run("late@10");
  expect_timed_out(started, true, 15ms);
  EXPECT_EQ(loop.elapsed(), 15ms);
}

TEST_F(Deadlines, DDL_1_a_span_counts_from_the_enqueue_and_not_from_the_making) {
  const auto made = a.job({.deadline = 15ms}, works("made"));
  a.job({.deadline = 1h}, works("dropped"));
  loop.advance(20ms);
  a.enqueue_job(made);
  expect_run("made@20");
  expect_outcome(made, "Done()");
}

TEST_F(Deadlines, DDL_1_no_timer_outlives_a_job_however_it_ends) {
  put(a, {.deadline = 1h}, works("done"));
  put(a, {.deadline = 1h}, works("cancelled")).cancel();
  put(a, {.deadline = 1h, .can_start = [](int) { return false; }}, works("refused"));
  expect_after(10ms, "done@0");
  put(a, {.deadline = 1h}, works("closed"));
  controller->close();
  expect_no_timer();
}

TEST_F(Deadlines, DDL_2_one_that_has_come_is_refused_within_the_call_and_disturbs_nobody) {
  put(a, "k");
  for (const Deadline deadline :
       {Deadline(0s), Deadline(-1s), Deadline(loop.now()), Deadline(TimePoint::min())}) {
    const auto late =
        put(a, {.key = "k", .policy = Policy::restart, .deadline = deadline}, works("late"));
    expect_timed_out(late, false, 0s);
  }
  expect_run("k@0");
}

TEST_F(Deadlines, DDL_2_a_job_whose_turn_comes_with_its_deadline_does_not_start) {
  put(a, "ahead");
  expect_after(1ms, "ahead@0");
  const auto late = put(a, {.key = "k", .deadline = 9ms}, works("late"));
  put(a, "k");
  expect_run("k@10");
  expect_timed_out(late, false, 9ms);
}

TEST_F(Deadlines, DDL_3_the_earlier_of_timeout_and_deadline_counts) {
  const auto by_timeout = put(p, {.timeout = 2ms, .deadline = 5ms}, works("1"));
  const auto by_deadline = put(p, {.timeout = 5ms, .deadline = 3ms}, works("2"));
  expect_run("1@0, 2@0");
  expect_timed_out(by_timeout, true, 2ms);
  expect_timed_out(by_deadline, true, 3ms);
  EXPECT_EQ(loop.elapsed(), 3ms);
}

TEST_F(Deadlines, DDL_3_it_needs_a_cancellable_job_and_may_be_absent) {
  expect_throws([&] { put(a, {.cancellable = false, .deadline = 1s}, works("no")); },
                "ArgumentError");
  expect_throws([&] { gather(a, {.cancellable = false, .deadline = 1s}); }, "ArgumentError");
  put(a, {.cancellable = false, .deadline = std::optional<TimePoint>()}, works("none"));
  put(a, {.deadline = TimePoint::max()}, works("far"));
  expect_run("none@0, far@10");
}

TEST_F(Deadlines, DDL_4_children_and_jobs_without_a_controller_can_share_one) {
  const TimePoint end = loop.now() + 15ms;
  const auto plain = spawn(loop, {.deadline = end}, [&](JobContext) { return work("plain", 1s); });
  std::vector<Job<>> steps;
  a.enqueue([&](Ctx ctx) -> Task<> {
    for (const char* name : {"1", "2", "3"}) {
      const auto child = ctx.child({.deadline = end}, works(name));
      ctx.start(child);
      steps.push_back(child);
      co_await child.done();
    }
  });
  expect_run("plain@0, 1@0, 2@10");
  expect_timed_out(plain, true, 15ms);
  expect_outcome(steps.at(0), "Done()");
  expect_timed_out(steps.at(1), true, 5ms);
  expect_timed_out(steps.at(2), false, 0ms);
  const auto late = spawn(loop, {.deadline = end}, [&](JobContext) { stamp("late"); });
  expect_run("");
  expect_timed_out(late, false, 0ms);
}

TEST_F(Deadlines, DDL_4_an_overdue_child_is_a_cancelled_one_to_run_and_to_a_group) {
  const auto late = [&](const Ctx& ctx) { return ctx.child({.deadline = 0s}, works("late")); };
  const auto alone = a.enqueue([&](Ctx ctx) -> Task<> { co_await ctx.run(late(ctx)); });
  const auto grouped = b.enqueue([&](Ctx ctx) -> Task<> {
    const auto sibling = ctx.child(works("sibling"));
    co_await ctx.run_all(sibling, late(ctx));
  });
  expect_run("sibling@0");
  EXPECT_TRUE(alone.is_cancelled() && grouped.is_cancelled());
  EXPECT_EQ(loop.elapsed(), 0ms);
}

TEST_F(Deadlines, DDL_4_a_groups_counts_from_its_first_event) {
  const auto events = gather(a, {.timing = debounce(10ms), .deadline = 12ms});
  const auto starved = events.add('a');
  loop.advance(5ms);
  events.add('b');
  loop.advance(7ms);
  expect_timed_out(starved, false, 12ms);
  events.add('c');
  expect_run("c@22");
}

}  // namespace deadline_test
