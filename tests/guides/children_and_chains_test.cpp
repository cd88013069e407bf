#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace children_and_chains {

using namespace std::chrono_literals;

solo::Task<std::string> fetch(std::string what) {
  co_await solo::sleep(10ms);
  co_return what;
}

solo::Stream<int> progress() {
  for (int percent = 0; percent < 100; percent += 25) {
    co_yield percent;
    co_await solo::sleep(2ms);
  }
}

struct Page {
  std::string text;
  int percent = 0;
};

class Profile : public solo::Controller<Page> {
 public:
  explicit Profile(const solo::Init& init) : Controller(init, Page{}) {}

  // [children]
  solo::Job<std::string> load() {
    return enqueue([](Context<> ctx) -> solo::Task<std::string> {
      ctx.each(progress(), [](Context<> child, int percent) {
        child.update([percent](Page& page) { page.percent = percent; });
      });
      const auto name = ctx.child([](Context<>) { return fetch("name"); });
      const auto avatar = ctx.child({.timeout = 5s}, [](Context<>) { return fetch("avatar"); });

      const auto both = co_await ctx.run_all(name, avatar);
      const std::string text = std::get<0>(both) + " and " + std::get<1>(both);
      ctx.update([&text](Page& page) { page.text = text; });
      co_return text;
    });
  }
  // [/children]

  // [steps]
  solo::Job<> reset() { return enqueue_job(reset_job()); }

  solo::Job<> sign_out() {
    return enqueue([this](Context<> ctx) -> solo::Task<> {
      co_await fetch("goodbye");
      co_await ctx.run(reset_job());  // `co_await reset()` would throw solo::Deadlock.
    });
  }

 private:
  solo::SoloJob<> reset_job() {
    return job([](Context<> ctx) { ctx.emit(Page{}); });
  }
  // [/steps]
};

TEST(ChildrenAndChainsGuide, children_run_side_by_side_and_a_continuation_follows) {
  solo::testing::TestLoop loop;
  const auto profile = solo::make<Profile>(loop);
  // [then]
  const solo::Job<std::size_t> length =
      profile->load().then([](solo::JobContext, const std::string& text) { return text.size(); });
  // [/then]
  EXPECT_EQ(loop.run(length), 15U);
  EXPECT_EQ(loop.elapsed(), 10ms);
  EXPECT_EQ(profile->current_state()->percent, 75);

  loop.run(profile->sign_out());
  EXPECT_EQ(profile->current_state()->text, "");
  EXPECT_NO_THROW(loop.run(profile->reset()));
}

}  // namespace children_and_chains
