#pragma once

#include <solo/solo.hpp>
#include <string>

#include "job/fixture.hpp"

namespace shop_fixture {

using namespace job_fixture;

using Stock = Table<int, std::string>;

struct Goods {
  Stock stock{{1, "a"}, {2, "b"}};
  std::string title;
  std::string note;
};

/// A controller that hides nothing, with a pool that runs many jobs at once.
class Shop : public Controller<Goods> {
 public:
  explicit Shop(const Init& init) : Controller(init, {}) {}
  using Controller::enqueue, Controller::external_update, Controller::has_listeners;
  using Controller::queue, Controller::state_part;

  Lane<Goods> counters = pool("counters", 1000);
};

/// As in `1a 2b`.
inline std::string text(const Stock& stock) {
  std::string line;
  for (const auto& [id, row] : stock) line += (line.empty() ? "" : " ") + std::to_string(id) + row;
  return line;
}

inline Callback<void(std::string&)> append(const char* suffix) {
  return [suffix](std::string& row) { row += suffix; };
}

class ShopTest : public JobTest {
 public:
  using Body = Callback<Task<>(StateContext<Goods>)>;

  static Body succeeds(Duration after) {
    return [after](StateContext<Goods>) -> Task<> { co_await sleep(after); };
  }
  static Body fails_after(Duration after) {
    return [after](StateContext<Goods> ctx) {
      ctx.job().ignore_failure();
      return fail(after);
    };
  }
  Job<> start(Body body) const { return shop->counters.enqueue(std::move(body)); }
  void write(const Callback<void(Goods&)>& change) const { shop->external_update(change); }
  std::string stock() const { return text(shop->current_state()->stock); }

  Owned<Shop> shop = solo::make<Shop>(loop);
};

}  // namespace shop_fixture
