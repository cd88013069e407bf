#include <optional>

#include "diagnostics/fixture.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"

namespace diagnostics::watchdog_test {

struct Watchdog : Fixture {
  support::Log log;
  std::string last;
  std::optional<solo::Watchdog> watchdog{std::in_place, loop, 2s, [this](const solo::Stall& stall) {
                                           for (const std::string& line : stall.overdue) {
                                             log(std::to_string(loop.elapsed() / 1s) + ": " + line);
                                           }
                                           last = without_places(to_string(stall));
                                         }};
};

TEST_F(Watchdog, reports_a_slow_cancellation_once_for_the_whole_tree) {
  const solo::Job<> job = shop->add("stock", [](Context ctx) -> Task<> {
    start_child(ctx, "count", joining(1min));
    co_return;
  });
  loop.advance(1s);
  job.cancel();
  loop.run();
  EXPECT_EQ(log.take(), "3: Job(stock) was asked to cancel 2 s ago and has not ended");
  EXPECT_EQ(last,
            "Job(stock) was asked to cancel 2 s ago and has not ended\n"
            "Shop\n"
            "  Job(stock) waiting for its children, 3 s old, Cancelled(manual), made at @\n"
            "    Job(count) in its body, 3 s old, Cancelled(parent), "
            "waiting for a timer inside join at @\n");
}

TEST_F(Watchdog, times_each_request_from_its_own_moment_and_a_held_one_too) {
  const solo::Job<> first = shop->deliver("north", joining(1min));
  const solo::Job<> second = shop->deliver(
      "south", [](Context ctx) -> Task<> { co_await ctx.uncancellable(solo::sleep(1min)); });
  loop.advance(1s);
  first.cancel();
  loop.advance(1s);
  second.cancel();
  loop.run();
  EXPECT_EQ(log.take(),
            "3: Job(north) was asked to cancel 2 s ago and has not ended, "
            "4: Job(south) was asked to cancel 2 s ago and has not ended");
}

TEST_F(Watchdog, reports_a_close_that_a_job_refuses) {
  shop->add("pay", sleeping(1min), false);
  loop.advance(1s);
  shop->close(solo::CloseMode::drain);
  loop.advance(1s);
  shop.reset();
  loop.run();
  EXPECT_EQ(log.take(), "3: Shop has been closing for 2 s");
}

TEST_F(Watchdog, is_silent_and_leaves_no_timer_when_all_ends_in_time) {
  shop->add("slow", sleeping(10s));
  const solo::Job<> job = shop->add("stock", joining(1s));
  loop.advance(10s);
  job.cancel();
  shop->close();
  loop.run();
  EXPECT_EQ(log.take(), "");
  EXPECT_EQ(loop.elapsed(), 11s);
}

TEST_F(Watchdog, may_be_destroyed_while_it_waits_or_by_its_own_report) {
  const solo::Job<> job = shop->add("stock", joining(1min));
  int reports = 0;
  std::optional<solo::Watchdog> once;
  once.emplace(loop, 5s, [&](const solo::Stall&) {
    once.reset();
    ++reports;
  });
  loop.advance(1s);
  job.cancel();
  watchdog.reset();
  loop.advance(1s);
  shop->close();
  loop.run();
  EXPECT_EQ(log.take(), "");
  EXPECT_EQ(reports, 1);
}

TEST_F(Watchdog, may_outlive_its_loop) {
  {
    solo::testing::TestLoop inner;
    watchdog.emplace(inner, 2s, log.note("report"));
    const auto other = solo::make<Shop>(inner);
    other->add("stock", joining(1min));
    inner.advance(1s);
  }
  watchdog.reset();
  EXPECT_EQ(log.take(), "");
}

TEST_F(Watchdog, writes_to_standard_error_by_default_and_passes_on_what_a_report_throws) {
  watchdog.emplace(loop, 1s);
  const solo::Watchdog throwing(loop, 2s, [](const solo::Stall&) { throw support::Boom(); });
  shop->add("pay", sleeping(1min), false);
  shop->close(solo::CloseMode::drain);
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(support::thrown_by([this] { loop.run(); }), "boom");
  EXPECT_TRUE(::testing::internal::GetCapturedStderr().starts_with(
      "solo: Shop has been closing for 1 s\nShop (closing)\n  Job(pay)"));
}

TEST_F(Watchdog, needs_a_positive_limit) {
  EXPECT_EQ(support::thrown_by([this] { watchdog.emplace(loop, 0s); }), "ArgumentError");
  EXPECT_EQ(support::thrown_by([this] { watchdog.emplace(loop, std::nullopt); }), "ArgumentError");
}

}  // namespace diagnostics::watchdog_test
