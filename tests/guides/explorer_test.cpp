#include <chrono>
#include <optional>
#include <solo/testing/gtest.hpp>
#include <string>

namespace explorer_guide {

using namespace std::chrono_literals;
using namespace solo::testing;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// [controller]
struct FakeServer {
  solo::Task<std::string> fetch() {
    co_await operation("fetch", 30ms);
    co_return "news";
  }
};

class Feed : public solo::Controller<std::string> {
 public:
  Feed(solo::Init init, FakeServer& server) : Controller(init, "idle"), server_(server) {}

  solo::Job<> load() {
    return enqueue({.key = "load"}, [this](Context<> ctx) -> solo::Task<> {
      ctx.emit("loading");
      ctx.emit(co_await server_.fetch());
    });
  }

 private:
  FakeServer& server_;
};
// [/controller]

TEST(ExplorerGuide, finds_the_spinner) {
  // [explore]
  const Report report = explore([](TestLoop& loop) {
    FakeServer server;
    const auto feed = solo::make<Feed>(loop, server);
    feed->load();
    loop.run();
    require(*feed->current_state() != "loading", "the spinner stops");
  });
  // [/explore]
  EXPECT_THAT(to_string(report), HasSubstr("Job(load) is cancelled while it waits for fetch"));
  EXPECT_EQ(report.finding->token, "run-c0.1.1");
}

// [gtest]
TEST(Feed, loads_may_come_at_any_time) {
  const auto scenario = [](TestLoop& loop) {
    FakeServer server;
    const auto feed = solo::make<Feed>(loop, server);
    const StateRecorder recorder(*feed);
    invariant(feed, "the page is never blank", [](const std::string& page) { return page != ""; });

    const solo::Job<> first = feed->load();
    race(loop, "the user pulls to refresh", [&] { feed->load(); });
    loop.run();

    EXPECT_THAT(first, IsDone());
    EXPECT_THAT(recorder.states(), ElementsAre("loading", "news", "loading", "news"));
  };
  EXPECT_TRUE(ExploresCleanly(scenario, {.cancel = false, .latencies = true, .races = true}));
}
// [/gtest]

}  // namespace explorer_guide
