#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace waits {

using namespace std::chrono_literals;

struct Unreachable : std::runtime_error {
  Unreachable() : std::runtime_error("unreachable") {}
};

struct Mirror {
  solo::Task<std::string> fetch() {
    co_await solo::sleep(latency);
    if (outages-- > 0) throw Unreachable();
    co_return name;
  }
  std::string name;
  solo::Duration latency;
  int outages = 0;
};

solo::Task<> send_chunk(int /*chunk*/) { co_await solo::sleep(10ms); }

struct Transfer {
  int sent = 0;
  bool paused = false;
};

class Sender : public solo::Controller<Transfer> {
 public:
  explicit Sender(const solo::Init& init) : Controller(init, Transfer{}) {}

  // [until]
  solo::Job<> send(int chunks) {
    return enqueue([chunks](Context<> ctx) -> solo::Task<> {
      for (int chunk = 0; chunk < chunks; ++chunk) {
        co_await ctx.until([](const Transfer& now) { return !now.paused; });
        co_await send_chunk(chunk);
        ctx.update([](Transfer& now) { ++now.sent; });
      }
    });
  }

  // Not a job: it would be queued behind the one that waits for it.
  void set_paused(bool paused) {
    external_update([paused](Transfer& now) { now.paused = paused; });
  }
  // [/until]
};

TEST(WaitsGuide, until_pauses_a_job) {
  solo::testing::TestLoop loop;
  const auto sender = solo::make<Sender>(loop);
  const auto job = sender->send(3);
  loop.advance(5ms);
  sender->set_paused(true);
  loop.advance(1h);
  EXPECT_EQ(sender->current_state()->sent, 1);
  sender->set_paused(false);
  loop.run(job);
  EXPECT_EQ(sender->current_state()->sent, 3);
}

// [race]
solo::Task<std::string> fetch_hedged(solo::JobContext ctx, Mirror& main, Mirror& backup) {
  co_return co_await ctx.race(main.fetch(), [&backup]() -> solo::Task<std::string> {
    co_await solo::sleep(200ms);
    co_return co_await backup.fetch();
  });
}
// [/race]

TEST(WaitsGuide, the_backup_wins_a_race_against_a_slow_mirror) {
  Mirror main{"main", 1s};
  Mirror backup{"backup", 10ms};
  solo::testing::TestLoop loop;
  const auto job =
      solo::spawn(loop, [&](solo::JobContext ctx) { return fetch_hedged(ctx, main, backup); });
  EXPECT_EQ(loop.run(job), "backup");
  EXPECT_EQ(loop.elapsed(), 210ms);
}

// [timeout]
solo::Task<std::string> fetch_in_time(Mirror& mirror) {
  const std::optional<std::string> reply = co_await solo::with_timeout(2s, mirror.fetch());
  if (!reply) throw Unreachable();
  co_return *reply;
}
// [/timeout]

// [retry]
solo::Task<std::string> fetch_patiently(Mirror& mirror) {
  const solo::RetryPolicy policy{
      .attempts = 5, .delay = 200ms, .retry_if = [](const solo::Failed& failure) {
        return failure.is<Unreachable>();
      }};
  co_return co_await solo::retry(policy, [&mirror] { return fetch_in_time(mirror); });
}
// [/retry]

TEST(WaitsGuide, retry_rides_out_errors_and_gives_up_on_timeouts) {
  Mirror flaky{"flaky", 10ms, 4};
  Mirror silent{"silent", 1h};
  solo::testing::TestLoop loop;
  EXPECT_EQ(loop.run(fetch_patiently(flaky)), "flaky");
  EXPECT_THROW(loop.run(fetch_patiently(silent)), Unreachable);
  EXPECT_LT(loop.elapsed(), 17s);
}

}  // namespace waits
