#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <variant>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace state_and_rules {

using namespace std::chrono_literals;

solo::Task<> print_page() { co_await solo::sleep(10ms); }

// [controller]
struct Offline {};
struct Online {
  int paper = 10;
  bool lid_open = false;
  bool printing = false;
};
using State = std::variant<Offline, Online>;

class Printer : public solo::Controller<State> {
 public:
  explicit Printer(const solo::Init& init) : Controller(init, Online{}) {}

  solo::Job<> print(int pages) {
    return enqueue({.can_start = [pages](const Online& now) { return now.paper >= pages; },
                    .keep_while = [](const Online& now) { return !now.lid_open; },
                    .if_failed = stop_printing,
                    .if_cancelled = stop_printing},
                   [pages](Context<Online> ctx) -> solo::Task<> {
                     ctx.update([](Online& now) { now.printing = true; });
                     for (int page = 0; page < pages; ++page) {
                       co_await print_page();
                       ctx.update([](Online& now) { --now.paper; });
                     }
                     ctx.update([](Online& now) { now.printing = false; });
                   });
  }

  // Facts from outside do not wait in the queue.
  void unplugged() { external_set_state(Offline{}); }
  void lid_opened() {
    external_update([](State& state) {
      if (auto* now = std::get_if<Online>(&state)) *now = {.paper = now->paper, .lid_open = true};
    });
  }

 private:
  static constexpr auto stop_printing = [](State state,
                                           const auto& /*cause*/) -> std::optional<State> {
    auto* now = std::get_if<Online>(&state);
    if (now == nullptr) return std::nullopt;
    now->printing = false;
    return state;
  };
};
// [/controller]

TEST(StateAndRulesGuide, rules_refuse_and_stop_jobs) {
  solo::testing::TestLoop loop;
  const auto printer = solo::make<Printer>(loop);
  const auto too_long = printer->print(11);
  const auto interrupted = printer->print(5);
  loop.advance(15ms);
  printer->lid_opened();
  loop.run();
  printer->unplugged();
  const auto offline = printer->print(1);
  loop.run();
  EXPECT_EQ(too_long.outcome_text(), "Cancelled(rules: can_start)");
  EXPECT_EQ(interrupted.outcome_text(), "Cancelled(rules: keep_while)");
  EXPECT_EQ(offline.outcome_text(), "Cancelled(rules: is not Online)");
}

TEST(StateAndRulesGuide, a_listener_hears_the_handlers_write) {
  solo::testing::TestLoop loop;
  const auto printer = solo::make<Printer>(loop);
  // [subscribe]
  std::vector<bool> lamp;
  const solo::Subscription subscription = printer->subscribe([&lamp](const State& state) {
    const auto* now = std::get_if<Online>(&state);
    lamp.push_back(now != nullptr && now->printing);
  });
  // [/subscribe]
  const auto job = printer->print(5);
  loop.advance(5ms);
  loop.run(job.cancel());
  EXPECT_EQ(lamp, std::vector({true, false}));
}

}  // namespace state_and_rules
