#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace lanes_and_pools {

using namespace std::chrono_literals;

solo::Task<std::string> request(std::string what) {
  co_await solo::sleep(10ms);
  co_return what;
}

// [gallery]
struct State {
  std::string title;
  std::string results;
  std::map<int, std::string> thumbnails;
};

class Gallery : public solo::Controller<State> {
 public:
  explicit Gallery(const solo::Init& init) : Controller(init, State{}) {}

  solo::Job<> rename(const std::string& title) {
    return enqueue([title](Context<> ctx) -> solo::Task<> {
      const std::string accepted = co_await request(title);
      ctx.update([&](State& state) { state.title = accepted; });
    });
  }

  solo::Job<> search(const std::string& query) {
    return searches_.enqueue({.key = "search", .policy = solo::Policy::restart},
                             [query](Context<> ctx) -> solo::Task<> {
                               const std::string results = co_await request(query);
                               ctx.update([&](State& state) { state.results = results; });
                             });
  }

  solo::Job<> load_thumbnail(int id) {
    return downloads_.enqueue({.key = id, .policy = solo::Policy::droppable},
                              [id](Context<> ctx) -> solo::Task<> {
                                const std::string image = co_await request("image");
                                ctx.update([&](State& state) { state.thumbnails[id] = image; });
                              });
  }

 private:
  solo::Lane<State> searches_ = lane("search");
  solo::Lane<State> downloads_ = pool("downloads", 4, {.capacity = 100});
};
// [/gallery]

class Downloads : public solo::Controller<State> {
 public:
  explicit Downloads(const solo::Init& init) : Controller(init, State{}) {}

  solo::Job<std::string> fetch() {
    return downloads_.enqueue([](Context<>) { return request("image"); });
  }

  // [size]
  void set_metered(bool is_metered) { downloads_.set_concurrency(is_metered ? 1 : 4); }
  solo::Completion stop_downloads() { return downloads_.cancel_all(); }
  // [/size]

 private:
  solo::Lane<State> downloads_ = pool("downloads", 4);
};

TEST(LanesAndPoolsGuide, a_pool_is_resized_and_stopped) {
  solo::testing::TestLoop loop;
  const auto downloads = solo::make<Downloads>(loop);
  for (int count = 0; count < 6; ++count) downloads->fetch();
  downloads->set_metered(true);
  loop.poll();
  EXPECT_EQ(downloads->activity().running, 1U);
  loop.run(downloads->stop_downloads());
  EXPECT_FALSE(downloads->activity().is_busy());
}

TEST(LanesAndPoolsGuide, lanes_overlap_and_no_write_is_lost) {
  solo::testing::TestLoop loop;
  const auto gallery = solo::make<Gallery>(loop);
  gallery->rename("holiday");
  gallery->search("beach");
  for (int id = 0; id < 8; ++id) gallery->load_thumbnail(id);
  loop.run();
  EXPECT_EQ(loop.elapsed(), 20ms);
  EXPECT_EQ(gallery->current_state()->title, "holiday");
  EXPECT_EQ(gallery->current_state()->results, "beach");
  EXPECT_EQ(gallery->current_state()->thumbnails.size(), 8U);
}

}  // namespace lanes_and_pools
