#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace nursery_guide {

using namespace std::chrono_literals;

struct Listener {
  solo::Task<int> accept() {
    co_await solo::sleep(1ms);
    if (accepted == 150) throw std::runtime_error("the listener broke");
    co_return ++accepted;
  }
  int accepted = 0;
};

solo::Task<> talk(int /*connection*/) { co_await solo::sleep(1s); }
solo::Task<std::size_t> download(const std::string& url) {
  co_await solo::sleep(10ms);
  co_return url.size();
}

// [download]
solo::Task<std::size_t> download_all(solo::JobContext ctx, std::vector<std::string> urls) {
  std::size_t bytes = 0;
  co_await ctx.nursery({.limit = 4}, [&](solo::Nursery n) -> solo::Task<> {
    for (const std::string& url : urls) {
      co_await n.start([&]() -> solo::Task<> {
        const std::size_t size = co_await download(url);
        bytes += size;
      });
    }
  });
  co_return bytes;
}
// [/download]

// [serve]
solo::Task<> serve(solo::JobContext ctx, Listener& listener) {
  co_await ctx.nursery({.limit = 100}, [&](solo::Nursery n) -> solo::Task<> {
    for (;;) {
      const int connection = co_await listener.accept();
      co_await n.start([connection]() -> solo::Task<> {
        try {
          co_await talk(connection);
        } catch (const std::runtime_error&) {
          // One client's trouble is not the server's.
        }
      });
    }
  });
}
// [/serve]

TEST(NurseryGuide, downloads_four_at_a_time) {
  solo::testing::TestLoop loop;
  const auto job = solo::spawn(loop, [](solo::JobContext ctx) {
    return download_all(ctx, std::vector<std::string>(9, "url"));
  });
  loop.run();
  EXPECT_EQ(job.outcome_text(), "Done(27)");
  EXPECT_EQ(loop.elapsed(), 30ms);
}

TEST(NurseryGuide, a_broken_listener_ends_the_connections) {
  solo::testing::TestLoop loop;
  Listener listener;
  const auto job = solo::spawn(loop, [&](solo::JobContext ctx) { return serve(ctx, listener); });
  job.ignore_failure();
  loop.run();
  EXPECT_EQ(job.outcome_text(), "Failed(the listener broke)");
  EXPECT_EQ(loop.elapsed(), 1051ms);
}

// [family]
class Cart : public solo::Controller<int> {
 public:
  explicit Cart(solo::Init init) : Controller(init, 0) {}

  solo::Job<int> add() {
    return enqueue([](Context<> ctx) {
      ctx.update([](int& items) { ++items; });
      return *ctx.state();
    });
  }
};

class Shop {
 public:
  explicit Shop(solo::Loop& loop) : carts_(loop, {.idle_for = 30min}, make_cart) {}

  solo::Task<int> add_item(std::string customer) {
    const solo::Lease<Cart> cart = co_await carts_.get(customer);
    co_return co_await cart->add();
  }
  solo::Job<> close() { return carts_.close(solo::CloseMode::drain); }

 private:
  static solo::Owned<Cart> make_cart(solo::Loop& loop, const std::string& /*customer*/) {
    return solo::make<Cart>(loop);
  }

  solo::Family<std::string, Cart> carts_;
};
// [/family]

TEST(NurseryGuide, a_cart_lasts_half_an_hour) {
  solo::testing::TestLoop loop;
  Shop shop(loop);
  std::vector<int> counts;
  solo::spawn(loop, [&](solo::JobContext) -> solo::Task<> {
    for (const auto pause : {0min, 29min, 31min}) {
      co_await solo::sleep(pause);
      counts.push_back(co_await shop.add_item("ann"));
    }
    co_await shop.close();
  });
  loop.run();
  EXPECT_EQ(counts, (std::vector{1, 2, 1}));
  EXPECT_EQ(loop.elapsed(), 60min);
}

}  // namespace nursery_guide
