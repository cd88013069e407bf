// The examples of the Dart original's page on children and chains, failed attempts included. That
// a continuation does not compile as a child is in tests/misuse.

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>

#include "solo/testing.hpp"
#include "support/recorder.hpp"
#include "support/thrown.hpp"
#include "uploader.hpp"

namespace children_and_chains_test {

using namespace uploads;
using Ctx = Uploader::Context<Ready>;

class ChildrenAndChains : public ::testing::Test {
 public:
  ChildrenAndChains() {
    loop.on_uncaught([this](const solo::Failed& failure) { log("uncaught " + failure.message()); });
    loop.on_unanswered([this](const solo::AnyJob& job, const solo::Failed& /*failure*/) {
      log("unanswered " + to_string(job));
    });
  }

  /// What happens from now until the loop is idle.
  std::string events() {
    loop.run();
    return log.take();
  }
  Ready state() const { return std::get<Ready>(*uploader->current_state()); }
  /// Keeps the last line of the debug trace that is about an enqueue.
  void trace_enqueues() {
    loop.set_debug([this](std::string_view line) {
      if (line.starts_with("enqueue")) last_enqueue = line;
    });
  }
  /// A child whose upload fails, even if the child is cancelled meanwhile.
  SoloJob<> failing_upload(solo::SoloJobOptions<State, Ready> options = {.key = Op::upload}) {
    return uploader->make(std::move(options),
                          [this](Ctx ctx) -> Task<> { co_await ctx.join(services.push(-1)); });
  }
  static bool is_api_error(const solo::Failed& failure) { return failure.is<ApiError>(); }

  Services services;
  support::Log& log = services.log;
  std::string last_enqueue;
  solo::testing::TestLoop loop;
  solo::Owned<Uploader> uploader = solo::make<Uploader>(loop, services);
};

TEST_F(ChildrenAndChains, sync_holds_the_queue_until_the_upload_and_the_progress_are_both_over) {
  const auto syncing = uploader->sync(7);
  uploader->save();
  loop.advance(20ms);
  EXPECT_EQ(state().sent, 50);
  EXPECT_TRUE(syncing.is_running());
  EXPECT_EQ(events(), "+push, -push, progress over, save []");
  EXPECT_EQ(state().sent, 100);
  EXPECT_EQ(syncing.outcome_text(), "Done(/items/7)");
  EXPECT_EQ(uploader->ends.take(),
            "Job(Op::upload)@1, Job(each)@1, Job(Op::sync)@0, Job(Op::save)@0");
}

TEST_F(ChildrenAndChains, cancelling_sync_stops_the_progress_and_waits_for_the_joined_upload) {
  const auto syncing = uploader->sync(7);
  loop.advance(5ms);
  syncing.cancel();
  EXPECT_EQ(events(), "+push, -push");
  EXPECT_EQ(state().sent, 0);
  EXPECT_EQ(syncing.outcome_text(), "Cancelled(manual)");
}

TEST_F(ChildrenAndChains, try_sync_records_the_path_or_catches_the_error_after_the_progress) {
  EXPECT_TRUE(loop.run(uploader->try_sync(7)));
  EXPECT_EQ(state().path, "/items/7");
  log.take();
  EXPECT_FALSE(loop.run(uploader->try_sync(-1)));
  EXPECT_EQ(events(), "+push, -push, progress over, caught");
}

TEST_F(ChildrenAndChains, only_a_catch_all_takes_a_child_s_cancellation_and_none_the_job_s_own) {
  SoloJob<std::string> child;
  const Uploader::Body catches = [&](Ctx ctx) -> Task<> {
    try {
      co_await ctx.run(child = uploader->sync_step(7));
    } catch (const std::exception&) {
      log("taken for an error");
    } catch (...) {
      log(support::caught());
    }
  };
  uploader->run({}, catches);
  loop.advance(5ms);
  child.cancel();
  EXPECT_EQ(events(), "+push, -push, Cancelled(manual)");
  const auto parent = uploader->run({}, catches);
  loop.advance(5ms);
  parent.cancel();
  EXPECT_EQ(events(), "+push, -push");
}

TEST_F(ChildrenAndChains, a_release_on_the_call_takes_a_value_that_the_next_line_never_sees) {
  const auto parent = uploader->run(
      {.keep_while = [](const Ready& now) { return !now.paused; }}, [&](Ctx ctx) -> Task<> {
        const auto release = [&](const std::string& path) { log("delete " + path); };
        const auto uploading = ctx.run(uploader->sync_step(7), solo::dispose(release));
        co_await solo::sleep(28ms);
        ctx.update([](Ready& now) { now.paused = true; });
        co_await uploading;
        log("next line");
      });
  EXPECT_EQ(events(), "+push, -push, progress over, delete /items/7");
  EXPECT_EQ(parent.outcome_text(), "Cancelled(rules: keep_while)");
}

TEST_F(ChildrenAndChains, the_parent_announces_while_its_child_uploads) {
  const auto announcing = uploader->sync_and_announce(7);
  EXPECT_EQ(events(), "+push, +report begun, -push, progress over, -report");
  EXPECT_EQ(announcing.outcome_text(), "Done(/items/7)");
}

TEST_F(ChildrenAndChains, a_kept_future_fails_the_body_and_without_ignore_is_also_uncaught) {
  for (const bool ignores : {true, false}) {
    const auto announcing = uploader->sync_and_announce(-1, ignores);
    announcing.ignore_failure();
    EXPECT_EQ(events(), std::string("+push, +report begun, -push, progress over, ") +
                            (ignores ? "" : "uncaught rejected, ") + "-report");
    EXPECT_EQ(announcing.outcome_text(), "Failed(rejected)");
  }
}

TEST_F(ChildrenAndChains, a_child_s_write_that_the_parent_rejects_cancels_both) {
  const auto child = uploader->sync_step(7);
  const auto parent = uploader->run({.keep_while = [](const Ready& now) { return now.sent < 50; }},
                                    [&](Ctx ctx) -> Task<> { co_await ctx.run(child); });
  EXPECT_EQ(events(), "+push, -push");
  EXPECT_EQ(parent.outcome_text(), "Cancelled(rules: keep_while)");
  EXPECT_EQ(child.outcome_text(), "Cancelled(parent)");
}

TEST_F(ChildrenAndChains, the_three_ways_to_ignore_a_child) {
  enum class Way { future, child, start };
  struct Row {
    Way way;
    bool is_expected;
    std::string if_failed;
    std::string if_cancelled;
  };
  const std::string unanswered = ", unanswered Job(Op::upload)";
  const std::string uncaught = ", uncaught rejected";
  const std::vector<Row> table{{Way::future, false, "", unanswered},
                               {Way::child, false, uncaught, ""},
                               {Way::start, false, unanswered, unanswered},
                               {Way::future, true, "", ""},
                               {Way::child, true, uncaught, ""},
                               {Way::start, true, "", ""}};
  for (const Row& row : table) {
    for (const bool cancels : {false, true}) {
      const auto child = failing_upload(
          {.key = Op::upload, .is_expected_error = row.is_expected ? is_api_error : nullptr});
      const auto parent = uploader->run({}, [&](Ctx ctx) -> Task<> {
        if (row.way == Way::future) ctx.run(child).ignore();
        if (row.way == Way::start) ctx.start(child);
        if (row.way == Way::child) {
          child.ignore_failure();
          static_cast<void>(ctx.run(child));
        }
        if (cancels) child.cancel();
        co_return;
      });
      loop.advance(19ms);
      EXPECT_TRUE(parent.is_running());
      EXPECT_EQ(events(), "+push, -push" + (cancels ? row.if_cancelled : row.if_failed));
      EXPECT_EQ(uploader->errors.take(), "Job(Op::upload)");
      EXPECT_EQ(parent.outcome_text(), "Done()");
    }
  }
}

TEST_F(ChildrenAndChains, the_error_of_a_cancelled_child_goes_past_the_parent_unless_it_is_named) {
  for (const bool is_named : {false, true}) {
    if (is_named) loop.set_is_cancellation_error(is_api_error);
    const auto child = failing_upload();
    const auto parent = uploader->run({}, [&](Ctx ctx) -> Task<> { co_await ctx.run(child); });
    loop.advance(5ms);
    child.cancel();
    EXPECT_EQ(events(), is_named ? "+push, -push" : "+push, -push, unanswered Job(Op::upload)");
    EXPECT_EQ(uploader->errors.take(), "Job(Op::upload)");
    EXPECT_EQ(parent.outcome_text(), "Cancelled(body: Job(Op::upload): Cancelled(manual))");
  }
}

TEST_F(ChildrenAndChains, a_broad_is_expected_error_hides_a_child_s_bug_and_a_narrow_one_does_not) {
  const Uploader::Body has_buggy_child = [](Ctx ctx) -> Task<> {
    co_return ctx.start(ctx.child([](Ctx) { throw std::out_of_range("bug"); }));
  };
  uploader->run({.is_expected_error = [](const solo::Failed&) { return true; }}, has_buggy_child);
  EXPECT_EQ(events(), "");
  uploader->run({.is_expected_error = is_api_error}, has_buggy_child);
  EXPECT_EQ(events(), "unanswered Job()");
}

TEST_F(ChildrenAndChains, resend_uploads_nothing_while_paused) {
  EXPECT_EQ(loop.run(uploader->resend(7)), "/items/7");
  log.take();
  uploader->ends.take();
  uploader->pause();
  const auto resending = uploader->resend(7);
  EXPECT_EQ(events(), "");
  EXPECT_EQ(resending.outcome_text(),
            "Cancelled(body: Job(Op::upload): Cancelled(rules: can_start))");
  EXPECT_EQ(uploader->ends.take(), "Job(Op::upload)@1, Job(Op::resend)@0");
  const auto* reason = resending.outcome()->cancelled().reason_as<solo::BodyCancelReason>();
  ASSERT_NE(reason, nullptr);
  EXPECT_TRUE(reason->cause->is<solo::RulesCancelReason>());
}

TEST_F(ChildrenAndChains, a_child_s_rule_that_throws_fails_it_and_skips_the_next_line) {
  const auto child =
      failing_upload({.can_start = [](const Ready&) -> bool { throw support::Boom("bad rule"); }});
  const auto parent = uploader->run({}, [&](Ctx ctx) -> Task<> {
    const auto future = ctx.run(child);
    log("next line");
    co_await future;
  });
  parent.ignore_failure();
  EXPECT_EQ(events(), "");
  EXPECT_EQ(child.outcome_text(), "Failed(bad rule)");
  EXPECT_EQ(parent.outcome_text(), "Failed(bad rule)");
}

TEST_F(ChildrenAndChains, the_report_follows_sync_and_the_queue_does_not_wait_for_it) {
  const auto reporting = uploader->sync_and_report(7);
  uploader->save();
  EXPECT_EQ(to_string(reporting), "Job(then)");
  EXPECT_EQ(events(), "+push, -push, progress over, save [], +report /items/7, -report");
  EXPECT_EQ(uploader->ends.take().find("then"), std::string::npos);
}

TEST_F(ChildrenAndChains, a_failed_sync_skips_the_report_and_the_continuation_answers_for_it) {
  const auto reporting = uploader->sync_and_report(-1);
  EXPECT_EQ(events(), "+push, -push, progress over, uncaught rejected");
  EXPECT_EQ(reporting.outcome_text(), "Failed(rejected)");

  EXPECT_THROW(loop.run(uploader->sync_and_report(-1)), ApiError);
  EXPECT_EQ(events(), "+push, -push, progress over");

  support::Log own;
  uploader->sync(-1).then({.key = "report", .observer = std::make_shared<support::Recorder>(own)},
                          [](solo::JobContext, const std::string&) {});
  EXPECT_EQ(events(), "+push, -push, progress over");
  EXPECT_TRUE(own.take().ends_with("answer report rejected"));
}

TEST_F(ChildrenAndChains, close_reaches_a_report_that_waits_and_not_one_that_runs) {
  const auto running = uploader->sync_and_report(1);
  const auto waiting = uploader->sync_and_report(2);
  loop.advance(35ms);
  loop.run(uploader->close());
  EXPECT_TRUE(running.is_running());
  loop.run();
  EXPECT_EQ(running.outcome_text(), "Done()");
  EXPECT_EQ(waiting.outcome_text(), "Cancelled(chain)");
}

TEST_F(ChildrenAndChains, a_job_made_without_the_controller_is_refused_as_a_child) {
  const auto foreign = solo::deferred([](solo::JobContext) {});
  EXPECT_THROW(loop.run(uploader->run({}, [&](Ctx ctx) -> Task<> { co_await ctx.run(foreign); })),
               solo::ArgumentError);
  EXPECT_FALSE(foreign.is_finished());
}

TEST_F(ChildrenAndChains, first_attempt_a_chain_lets_save_in_before_the_record) {
  const auto recording = uploader->record_by_chain(7);
  loop.advance(5ms);
  uploader->save();
  EXPECT_EQ(events(), "+push, -push, progress over, save [], record");
  EXPECT_EQ(recording.outcome_text(), "Done()");
}

TEST_F(ChildrenAndChains, first_attempt_in_a_drain_the_path_is_never_recorded) {
  const auto recording = uploader->record_by_chain(7);
  uploader->close(solo::CloseMode::drain);
  EXPECT_EQ(events(), "+push, -push, progress over");
  EXPECT_EQ(recording.outcome_text(), "Cancelled(closed)");
  EXPECT_EQ(state().path, "");
}

// The original hangs in the next two. Here the wait throws.

TEST_F(ChildrenAndChains, second_attempt_a_root_that_awaits_a_root_gets_deadlock) {
  trace_enqueues();
  EXPECT_THROW(loop.run(uploader->record_by_roots(7)), solo::Deadlock);
  EXPECT_EQ(last_enqueue,
            "enqueue Job(Op::sync) while Job(Op::sync_and_record) is running: it starts after "
            "Job(Op::sync_and_record) ends");
  EXPECT_EQ(events(), "+push, -push, progress over");
  EXPECT_EQ(state().path, "");
}

TEST_F(ChildrenAndChains, a_droppable_retry_that_awaits_itself_gets_deadlock_and_close_ends) {
  trace_enqueues();
  EXPECT_THROW(loop.run(uploader->sync_with_retry()), solo::Deadlock);
  EXPECT_EQ(last_enqueue,
            "enqueue Job(Op::sync): duplicate of Job(Op::sync), which is running: if awaited from "
            "inside Job(Op::sync), it waits for itself");
  loop.run(uploader->close());
  EXPECT_TRUE(uploader->is_finished());
}

TEST_F(ChildrenAndChains, a_method_called_from_a_job_without_a_wait_runs_after_what_is_queued) {
  uploader->run({}, [&](Ctx) -> Task<> {
    uploader->record("/late");
    co_return log("caller over");
  });
  uploader->save();
  EXPECT_EQ(events(), "caller over, save [], record");
}

TEST_F(ChildrenAndChains, two_children_in_a_row_record_the_path_before_save) {
  const auto recording = uploader->record_by_children(7);
  loop.advance(5ms);
  uploader->save();
  EXPECT_EQ(events(), "+push, -push, progress over, record, save [/items/7]");
  EXPECT_EQ(recording.outcome_text(), "Done()");
}

}  // namespace children_and_chains_test
