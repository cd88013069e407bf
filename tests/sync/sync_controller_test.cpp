#include "controller/sync_controller.hpp"

#include <gtest/gtest.h>

#include <solo/testing.hpp>

#include "support/log.hpp"
#include "support/thrown.hpp"

namespace solo_sync {
namespace {

using namespace std::chrono_literals;

/// Sends a byte a second. An entry called `bad` fails at its first attempt, and `bug` always.
class SlowTransport : public Transport {
 public:
  explicit SlowTransport(support::Log& log) : log_(log) {}

  solo::Task<> send(solo::JobContext ctx, const Entry& entry, const Progress& progress) override {
    ctx.on_discard([this, &entry] { log_("removed " + entry.path); });
    for (std::uint64_t sent = 1; sent <= entry.size; ++sent) {
      co_await solo::sleep(1s);
      if (entry.path == "bad" && !std::exchange(has_failed_, true)) throw support::Boom("no room");
      if (entry.path == "bug") throw std::logic_error("bug");
      co_await progress(sent);
    }
  }

 private:
  support::Log& log_;
  bool has_failed_ = false;
};

class Sync : public testing::Test {
 public:
  FileId add(const char* path) { return sync->add({.path = path, .size = 3}); }
  Totals totals() { return sync->current_state()->totals; }

  support::Log log;
  solo::testing::TestLoop loop;
  solo::Owned<SyncController> sync = solo::make<SyncController>(
      loop, std::make_unique<SlowTransport>(log),
      Settings{2, [this](const Entry& entry) { log("reported " + entry.path); }});
};

TEST_F(Sync, sends_two_at_a_time_with_progress_and_reports_each) {
  for (const char* path : {"a", "b", "c"}) add(path);
  loop.advance(2s);
  EXPECT_EQ(sync->file(1).sent, 2U);
  EXPECT_EQ(sync->file(2).phase, Phase::queued);
  loop.run();
  EXPECT_EQ(loop.elapsed(), 6s);
  EXPECT_EQ(log.take(), "reported a, reported b, reported c");
  EXPECT_EQ(totals().fraction(), 1);
}

TEST_F(Sync, a_failed_file_shows_in_the_state_and_can_be_retried) {
  const FileId bad = add("bad");
  add("good");
  loop.run();
  EXPECT_EQ(sync->file(bad).error, "no room");
  EXPECT_EQ(log.take(), "removed bad, reported good");
  sync->retry(bad);
  sync->retry(bad);
  loop.run();
  EXPECT_EQ(log.take(), "reported bad");
  EXPECT_EQ(totals().copied, 2U);
  EXPECT_EQ(totals().failed, 0U);
}

TEST_F(Sync, a_bug_in_the_transport_is_not_swallowed) {
  add("bug");
  EXPECT_THROW(loop.run(), std::logic_error);
  EXPECT_EQ(totals().failed, 1U);
}

TEST_F(Sync, cancels_running_and_queued_files) {
  for (const char* path : {"a", "b", "c"}) add(path);
  loop.advance(1s);
  EXPECT_THROW(add("c"), std::logic_error);
  sync->cancel(0);
  sync->cancel(2);
  loop.run();
  EXPECT_EQ(log.take(), "removed a, reported b");
  EXPECT_EQ(totals().cancelled, 2U);
}

TEST_F(Sync, a_file_that_is_cancelled_as_its_copy_is_recorded_is_still_reported) {
  const auto subscription = sync->subscribe([this](const State& state) {
    if (state.totals.copied == 1) sync->cancel_all();
  });
  add("a");
  loop.run();
  EXPECT_EQ(log.take(), "reported a");
  EXPECT_EQ(totals().cancelled, 0U);
}

TEST_F(Sync, a_pause_holds_files_at_their_next_step) {
  add("a");
  loop.advance(1500ms);
  sync->set_paused(true);
  add("b");
  loop.advance(1h);
  EXPECT_EQ(sync->file(0).sent, 2U);
  EXPECT_EQ(sync->file(1).phase, Phase::queued);
  sync->set_paused(false);
  loop.run();
  EXPECT_EQ(totals().copied, 2U);
}

}  // namespace
}  // namespace solo_sync
