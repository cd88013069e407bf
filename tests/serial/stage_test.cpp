// The serial example's controller, in virtual time and under the explorer.
#include "stage.hpp"

#include <algorithm>
#include <chrono>
#include <solo/testing/gtest.hpp>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using namespace solo::testing;
using testing::ElementsAre;

/// A command takes effect when it is sent, and its reply takes `latency`.
class FakeLink final : public serial::Link {
 public:
  void open() override {
    ++openings;
    if (is_unplugged) throw std::runtime_error("unplugged");
  }
  solo::Task<std::string> ask(std::string command) override {
    was_shared = was_shared || user_.use_count() > 1;
    const std::shared_ptr<int> use = user_;
    if (command != "POS") commands.push_back(command);
    if (command == "MOVE -1") throw serial::Refused("out of range");
    if (command != "POS") is_moving = command != "STOP";
    co_await operation(command == "POS" ? "poll" : "command", latency);
    co_return "42";
  }

  solo::Duration latency = 10ms;
  bool is_unplugged = false;
  int openings = 0;
  std::vector<std::string> commands;
  bool is_moving = false;
  bool was_shared = false;

 private:
  std::shared_ptr<int> user_ = std::make_shared<int>();
};

class StageTest : public testing::Test {
 public:
  StageTest() {
    loop.advance(20ms);
    EXPECT_THAT(std::exchange(link.commands, {}), ElementsAre("STOP"));
  }
  void TearDown() override { EXPECT_FALSE(link.was_shared); }

  FakeLink link;
  TestLoop loop;
  solo::Owned<serial::Stage> stage = solo::make<serial::Stage>(loop, link);
};

TEST_F(StageTest, a_move_overtakes_a_poll) {
  link.latency = 100ms;
  stage->move_to(1);
  loop.advance(90ms);  // The poll is queued behind that move.
  stage->move_to(2);
  loop.advance(150ms);
  EXPECT_THAT(link.commands, ElementsAre("MOVE 1", "MOVE 2"));
  EXPECT_EQ(stage->current_state()->position, std::nullopt);
  loop.advance(100ms);
  EXPECT_EQ(stage->current_state()->position, 42);
}

TEST_F(StageTest, an_emergency_stop_passes_a_full_queue_and_a_running_move_at_once) {
  link.latency = 400ms;
  const auto running = stage->move_to(1);
  loop.advance(1ms);
  for (int i = 0; i < 8; ++i) stage->move_to(2);
  EXPECT_EQ(stage->move_to(3).outcome_text(), "Cancelled(full)");

  const auto halt = stage->halt();
  loop.advance(0ms);
  EXPECT_THAT(link.commands, ElementsAre("MOVE 1", "STOP"));
  const auto refused = stage->move_to(4);
  loop.advance(1s);
  EXPECT_THAT(running, IsCancelled());
  EXPECT_THAT(halt, IsDone());
  EXPECT_THAT(refused, IsCancelled());

  stage->resume();
  stage->move_to(5);
  loop.advance(1s);
  EXPECT_THAT(link.commands, ElementsAre("MOVE 1", "STOP", "MOVE 5"));
}

TEST_F(StageTest, a_move_that_has_waited_a_second_is_never_sent) {
  link.latency = 400ms;
  for (int target = 1; target <= 4; ++target) stage->move_to(target);
  loop.advance(3s);
  EXPECT_THAT(link.commands, ElementsAre("MOVE 1", "MOVE 2", "MOVE 3"));
}

TEST_F(StageTest, a_refusal_fails_its_command_and_keeps_the_link) {
  EXPECT_THROW(loop.run(stage->move_to(-1)), serial::Refused);
  loop.advance(1s);
  EXPECT_EQ(link.openings, 1);
}

TEST_F(StageTest, silence_drops_the_link_and_reconnecting_backs_off) {
  link.latency = 1h;
  link.is_unplugged = true;
  loop.advance(600ms);
  EXPECT_EQ(stage->current_state()->offline, "the device does not answer");
  stage->halt();
  loop.advance(60s);
  EXPECT_EQ(stage->current_state()->offline, "unplugged");
  EXPECT_LT(link.openings, 50);

  link.latency = 10ms;
  link.is_unplugged = false;
  loop.advance(3s);
  EXPECT_EQ(*stage->current_state(), (serial::State{{}, true, 42}));
  EXPECT_THAT(link.commands, ElementsAre("STOP"));
}

TEST(Stage, nothing_moves_after_an_emergency_stop_whatever_fails) {
  const auto scenario = [](TestLoop& loop) {
    FakeLink link;
    const auto stage = solo::make<serial::Stage>(loop, link);
    invariant(loop, "one command at a time", [&] { return !link.was_shared; });
    std::optional<std::size_t> sent_before_halt;
    race(loop, "the button is hit", [&] {
      sent_before_halt = link.commands.size();
      stage->halt().ignore_failure();
    });
    for (const int target : {1, 2, 3}) {
      loop.run(solo::sleep(15ms));
      stage->move_to(target).ignore_failure();
    }
    loop.advance(20ms);
    loop.advance(500ms);
    loop.run(stage->close());

    require(sent_before_halt.has_value(), "the button was hit");
    for (std::size_t i = *sent_before_halt; i < link.commands.size(); ++i) {
      require(link.commands[i] == "STOP", "no move follows the stop");
    }
    require(!link.is_moving, "the motor is at rest");
  };
  EXPECT_TRUE(ExploresCleanly(scenario, {.cancel = false,
                                         .failures = true,
                                         .latencies = true,
                                         .races = true,
                                         .max_runs = 1000,
                                         .random_runs = 100}));
}

}  // namespace
