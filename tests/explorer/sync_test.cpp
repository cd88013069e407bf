// The controller of solo-sync under the explorer.

#include <chrono>
#include <map>
#include <memory>
#include <solo/testing/gtest.hpp>
#include <string>

#include "controller/sync_controller.hpp"

namespace sync_test {

using namespace std::chrono_literals;
using namespace solo::testing;
using solo::Task;
using solo_sync::Entry;
using solo_sync::Phase;
using solo_sync::State;

struct Destination {
  int partial = 0;
  std::map<std::string, int> arrivals;
  std::map<std::string, int> reports;
};

/// Writes a temporary file and renames it, as the real transports do.
class FakeTransport final : public solo_sync::Transport {
 public:
  explicit FakeTransport(Destination& destination) : destination_(destination) {}

  Task<> send(solo::JobContext ctx, const Entry& entry,
              const solo_sync::Progress& progress) override {
    ++destination_.partial;
    ctx.on_dispose([this] { --destination_.partial; });
    co_await operation("write", 10ms);
    co_await progress(entry.size);
    ++destination_.arrivals[entry.path];
  }

 private:
  Destination& destination_;
};

struct Rig {
  explicit Rig(TestLoop& its_loop, std::size_t concurrency)
      : loop(its_loop),
        sync(solo::make<solo_sync::SyncController>(
            loop, std::make_unique<FakeTransport>(destination),
            solo_sync::Settings{
                concurrency, [this](const Entry& entry) { ++destination.reports[entry.path]; }})) {
    invariant(sync, "the totals add up", [](const State& state) {
      return state.totals.files_left() <= state.totals.files &&
             state.totals.bytes_left <= state.totals.bytes;
    });
    sync->add({.path = "a", .size = 10});
    sync->add({.path = "b", .size = 20});
  }

  /// Runs the loop, and checks that each file is over and has what its status says.
  void settle() {
    loop.run();
    EXPECT_EQ(destination.partial, 0);
    const solo_sync::Totals totals = sync->current_state()->totals;
    EXPECT_EQ(totals.files_left(), 0U);
    EXPECT_EQ(totals.bytes_left, 0U);
    for (solo_sync::FileId id = 0; id < totals.files; ++id) {
      const solo_sync::FileStatus& file = sync->file(id);
      const std::string& path = file.entry->path;
      EXPECT_TRUE(file.is_over()) << path;
      EXPECT_EQ(destination.reports[path], file.phase == Phase::copied ? 1 : 0) << path;
      if (file.phase == Phase::copied) {
        EXPECT_GE(destination.arrivals[path], 1) << path;
      }
    }
  }

  TestLoop& loop;
  Destination destination;
  solo::Owned<solo_sync::SyncController> sync;
};

TEST(Sync, every_file_ends_in_the_status_that_is_true_of_it) {
  const auto scenario = [](TestLoop& loop) { Rig(loop, 2).settle(); };
  EXPECT_TRUE(ExploresCleanly(
      scenario, {.close = true, .failures = true, .latencies = true, .max_runs = 2000}));
}

TEST(Sync, pauses_cancels_and_retries_may_come_in_any_order) {
  const auto scenario = [](TestLoop& loop) {
    Rig rig(loop, 1);
    race(loop, "a pause", [&] {
      rig.sync->set_paused(true);
      race(loop, "a resume", [&] { rig.sync->set_paused(false); });
    });
    race(loop, "a cancel", [&] { rig.sync->cancel(0); });
    race(loop, "a retry", [&] { rig.sync->retry(0); });
    rig.settle();
  };
  EXPECT_TRUE(ExploresCleanly(
      scenario, {.cancel = false, .failures = true, .races = true, .max_runs = 2000}));
}

TEST(Sync, leaves_nothing_partial_when_it_is_dropped) {
  const auto scenario = [](TestLoop& loop) {
    Rig rig(loop, 2);
    may_drop(rig.sync);
    loop.run();
    EXPECT_EQ(rig.destination.partial, 0);
  };
  EXPECT_TRUE(ExploresCleanly(scenario, {.drop = true, .failures = true, .depth = 1}));
}

}  // namespace sync_test
