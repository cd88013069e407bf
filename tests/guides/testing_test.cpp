#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace testing_guide {

using namespace std::chrono_literals;

// [fake]
struct FakeWeather {
  solo::Task<std::string> forecast() const {
    co_await solo::sleep(latency);
    if (is_down) throw std::runtime_error("service unavailable");
    co_return "sunny";
  }

  solo::Duration latency = 2s;
  bool is_down = false;
};
// [/fake]

class Forecast : public solo::Controller<std::string> {
 public:
  Forecast(const solo::Init& init, FakeWeather& weather)
      : Controller(init, "idle"), weather_(weather) {}

  solo::Job<> refresh() {
    return enqueue(
        {.timeout = 30s, .if_cancelled = [](const auto&, const auto&) { return "idle"; }},
        [this](Context<> ctx) -> solo::Task<> {
          ctx.emit("loading");
          const std::string text = co_await weather_.forecast();
          ctx.emit(text);
        });
  }

 private:
  FakeWeather& weather_;
};

// [test]
TEST(Forecast, a_slow_service_times_out_and_the_spinner_stops) {
  FakeWeather weather{.latency = 1h};
  solo::testing::TestLoop loop;
  const auto forecast = solo::make<Forecast>(loop, weather);
  std::vector<std::string> states;
  const auto subscription =
      forecast->subscribe([&](const std::string& state) { states.push_back(state); });

  const solo::Job<> job = forecast->refresh();
  loop.advance(29s);
  EXPECT_TRUE(job.is_running());

  loop.run();
  EXPECT_EQ(loop.elapsed(), 30s);
  EXPECT_EQ(job.outcome_text(), "Cancelled(timeout)");
  EXPECT_EQ(states, (std::vector<std::string>{"loading", "idle"}));
}
// [/test]

// [failure]
TEST(Forecast, an_outage_fails_the_job) {
  FakeWeather weather{.is_down = true};
  solo::testing::TestLoop loop;
  const auto forecast = solo::make<Forecast>(loop, weather);

  const solo::Outcome<> outcome = loop.run(forecast->refresh().done());
  EXPECT_EQ(to_string(outcome), "Failed(service unavailable)");

  forecast->refresh();  // Nobody reads this one.
  EXPECT_THROW(loop.run(), std::runtime_error);
}
// [/failure]

}  // namespace testing_guide
