#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <tuple>
#include <utility>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace coming_from {

using namespace std::chrono_literals;

struct Api {
  solo::Task<std::string> get(std::string path) {
    calls += path;
    co_await solo::sleep(10ms);
    co_return path;
  }
  void unlock() { calls += " unlock"; }

  std::string calls;
};

// [page]
solo::Task<std::string> load_page(solo::JobContext ctx, Api& api) {
  ctx.on_discard([&api] { api.unlock(); });  // Not a `catch`, which a cancellation never reaches.

  auto head = api.get("/head");  // Nothing has been sent yet.
  auto body = api.get("/body");
  const auto both = co_await ctx.run_all(std::move(head), std::move(body));
  co_return std::get<0>(both) + std::get<1>(both);
}
// [/page]

TEST(ComingFrom, tasks_run_side_by_side_only_as_children) {
  Api api;
  solo::testing::TestLoop loop;
  static_cast<void>(api.get("/dropped"));
  // [spawn]
  const solo::Job<std::string> page =
      solo::spawn(loop, [&api](solo::JobContext ctx) { return load_page(ctx, api); });
  // [/spawn]
  EXPECT_EQ(loop.run(page), "/head/body");
  EXPECT_EQ(api.calls, "/head/body");
  EXPECT_EQ(loop.elapsed(), 10ms);
}

TEST(ComingFrom, a_cancellation_stops_both_and_runs_the_discard) {
  Api api;
  solo::testing::TestLoop loop;
  const auto page = solo::spawn(loop, [&api](solo::JobContext ctx) { return load_page(ctx, api); });
  loop.advance(5ms);
  loop.run(page.cancel());
  EXPECT_EQ(api.calls, "/head/body unlock");
  EXPECT_EQ(loop.elapsed(), 5ms);
}

}  // namespace coming_from
