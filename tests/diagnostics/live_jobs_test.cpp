#include <algorithm>
#include <thread>

#include "diagnostics/fixture.hpp"
#include "support/thrown.hpp"

namespace diagnostics::live_jobs_test {

struct LiveJobs : Fixture {
  std::string dump() const { return without_places(to_string(solo::live_jobs(loop))); }
};

TEST_F(LiveJobs, an_idle_loop_has_none) {
  shop->add("sale", sleeping(1s));
  loop.run();
  EXPECT_FALSE(solo::live_jobs(loop));
  EXPECT_EQ(dump(), "No live jobs\n");
}

TEST_F(LiveJobs, print_as_a_tree_for_each_lane_with_ages_waits_and_the_queue) {
  solo::track_ages(loop);
  shop->add("stock", [](Context ctx) -> Task<> {
    co_await solo::sleep(1s);
    start_child(ctx, "count", [](Context child) -> Task<> {
      start_child(child, "shelf", sleeping(1h));
      co_return;
    });
    const solo::Job<> order = start_child(ctx, "order", joining(5s));
    co_await order;
  });
  const solo::Job<> sale = shop->add("sale", sleeping(1s), false);
  loop.advance(1250ms);
  shop->deliver("north", [](Context ctx) -> Task<> {
    co_await ctx.until([](const std::string& state) { return state == "loaded"; });
  });
  sale.shared();
  loop.advance(250ms);

  EXPECT_EQ(dump(),
            "Shop\n"
            "  Job(stock) in its body, 1.5 s old, waiting for Job(order) at @\n"
            "    Job(count) waiting for its children, 500 ms old, made at @\n"
            "      Job(shelf) in its body, 500 ms old, waiting for a timer at @\n"
            "    Job(order) in its body, 500 ms old, waiting for a timer inside join at @\n"
            "  Job(sale) queued, 1.5 s old, not cancellable, made at @\n"
            "Shop, lane vans\n"
            "  Job(north) in its body, 250 ms old, waiting for a state at @\n"
            "No controller\n"
            "  Job(shared) not started, waiting for Job(sale), made at @\n");
}

Task<> nested_wait(int depth, unsigned& line) {
  if (depth > 0) co_return co_await nested_wait(depth - 1, line);
  line = __LINE__ + 1;
  co_await solo::sleep(1s);
}

TEST_F(LiveJobs, give_the_line_of_the_wait_and_of_its_callers) {
  unsigned inner = 0;
  const unsigned outer = __LINE__ + 1;
  shop->add("deep", [&inner](Context ctx) -> Task<> { co_await ctx.join(nested_wait(5, inner)); });
  loop.advance(1ms);

  const solo::LiveJob job = solo::live_jobs(loop).lanes.at(0).running.at(0);
  ASSERT_EQ(job.waiting_at.size(), 7U);
  EXPECT_EQ(job.waiting_at.front().line(), inner);
  EXPECT_EQ(job.waiting_at.back().line(), outer);
  EXPECT_FALSE(job.age);
  EXPECT_EQ(dump(),
            "Shop\n  Job(deep) in its body, waiting for a timer inside join at @\n"
            "      from @\n      from @\n      from @\n      ...\n      from @\n");
}

TEST_F(LiveJobs, show_what_holds_up_a_close) {
  shop->add("pay", [](Context ctx) -> Task<> { co_await ctx.uncancellable(solo::sleep(1s)); });
  shop->deliver("north", [](Context ctx) -> Task<> {
    ctx.on_dispose([]() -> Task<> { co_await solo::sleep(1s); });
    co_await ctx.abandonable([]() -> Task<> { co_await solo::sleep(1s); });
  });
  loop.advance(1ms);
  const solo::Completion closed = shop->close();
  solo::spawn(loop, [&closed](solo::JobContext) -> Task<> { co_await closed; });
  loop.advance(1ms);

  EXPECT_EQ(dump(),
            "Shop (closing)\n"
            "  Job(pay) in its body, holding Cancelled(closed) back, waiting for a timer at @\n"
            "Shop, lane vans (closing)\n"
            "  Job(north) in its cleanup, Cancelled(closed), waiting for a timer at @\n"
            "  work beside Job(north), waiting for a timer at @\n"
            "No controller\n"
            "  Job() in its body, waiting for close() at @\n");
  loop.run();
}

TEST_F(LiveJobs, show_a_reader_of_states_that_holds_up_a_close) {
  const auto states = shop->states(solo::StartWith::current_state);
  solo::spawn(loop, [&states](solo::JobContext) -> Task<> {
    co_await states.next();
    co_await solo::sleep(1s);
  });
  loop.advance(1ms);
  shop->close();
  loop.advance(1ms);
  EXPECT_TRUE(dump().starts_with("Shop\n  a reader of states() has not taken the end\n")) << dump();
  loop.run();
}

TEST_F(LiveJobs, can_be_taken_by_a_job) {
  std::string seen;
  shop->add("look", [&](Context) -> Task<> {
    seen = dump();
    co_return;
  });
  loop.run();
  EXPECT_EQ(seen, "Shop\n  Job(look) in its body, made at @\n");
}

Shop::Body chain(int levels) {
  return [levels](Context ctx) -> Task<> {
    if (levels > 1) start_child(ctx, "link", chain(levels - 1));
    co_await solo::sleep(1s);
  };
}

TEST_F(LiveJobs, the_text_of_a_long_queue_or_a_deep_tree_stays_small) {
  shop->add("chain", chain(1000));
  for (int index = 0; index < 500; ++index) shop->add("sale", sleeping(1s));
  loop.advance(1ms);
  const std::string text = dump();
  EXPECT_EQ(solo::live_jobs(loop).lanes.at(0).queued.size(), 500U);
  EXPECT_EQ(std::ranges::count(text, '\n'), 1 + 1000 + 20 + 1);
  EXPECT_NE(text.find("\n" + std::string(50, ' ') + "[level 999] Job(link)"), std::string::npos);
  EXPECT_TRUE(text.ends_with("  and 480 more queued\n"));
}

TEST_F(LiveJobs, belong_to_the_thread_of_the_loop) {
  std::string error;
  std::thread([&] { error = support::thrown_by([this] { return dump(); }); }).join();
  EXPECT_EQ(error, "WrongThread");
}

}  // namespace diagnostics::live_jobs_test
