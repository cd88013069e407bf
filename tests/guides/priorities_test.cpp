#include <gtest/gtest.h>

#include <chrono>
#include <solo/solo.hpp>
#include <solo/testing.hpp>
#include <string>

namespace priorities {

using namespace std::chrono_literals;

/// Takes 10 ms, and adds the command to the state.
solo::Task<> send(solo::StateContext<std::string> ctx, std::string command) {
  co_await solo::sleep(10ms);
  ctx.update([&](std::string& sent) { sent += command + ";"; });
}

// [device]
class Motor : public solo::Controller<std::string> {
 public:
  explicit Motor(const solo::Init& init) : Controller(init, "", {.capacity = 3}) {}

  solo::Job<> poll() {
    return enqueue({.key = "poll", .policy = solo::Policy::droppable, .priority = -1},
                   [](Context<> ctx) { return send(ctx, "status"); });
  }

  solo::Job<> move(int to) {
    return enqueue([to](Context<> ctx) { return send(ctx, "move " + std::to_string(to)); });
  }

  solo::Job<> stop() {
    if (const solo::AnyJob running = current()) running.cancel();
    return enqueue({.priority = 9, .cancellable = false},
                   [](Context<> ctx) { return send(ctx, "stop"); });
  }
};
// [/device]

TEST(PrioritiesGuide, a_stop_passes_a_full_queue) {
  solo::testing::TestLoop loop;
  const auto motor = solo::make<Motor>(loop);
  motor->move(1);
  loop.advance(1ms);
  const solo::Job<> poll = motor->poll();
  motor->move(2);
  motor->move(3);
  motor->stop();
  loop.run();
  EXPECT_EQ(poll.outcome_text(), "Cancelled(full)");
  EXPECT_EQ(*motor->current_state(), "stop;move 2;move 3;");
}

class Sensor : public solo::Controller<std::string> {
 public:
  explicit Sensor(const solo::Init& init) : Controller(init, "") {}

  // [deadline]
  // Ends within 25 ms of the call, however long the queue is.
  solo::Job<> read() {
    return enqueue({.deadline = 25ms}, [](Context<> ctx) { return send(ctx, "read"); });
  }
  // [/deadline]
};

TEST(PrioritiesGuide, a_deadline_sheds_the_backlog) {
  solo::testing::TestLoop loop;
  const auto sensor = solo::make<Sensor>(loop);
  for (int count = 0; count < 9; ++count) sensor->read();
  const solo::Job<> last = sensor->read();
  loop.run();
  EXPECT_EQ(*sensor->current_state(), "read;read;");
  EXPECT_FALSE(last.outcome()->cancelled().started());
  EXPECT_EQ(loop.elapsed(), 25ms);
}

class Album : public solo::Controller<std::string> {
 public:
  explicit Album(const solo::Init& init) : Controller(init, "") {}

  // [thumbnails]
  solo::Job<> load(int id, bool is_visible) {
    return downloads_.enqueue(
        {.key = id, .policy = solo::Policy::droppable, .priority = is_visible ? 1 : 0},
        [id](Context<> ctx) { return send(ctx, "get " + std::to_string(id)); });
  }

  void scrolled_away(int id) { downloads_.queue().set_priority(find_job(id), 0); }
  // [/thumbnails]

 private:
  solo::Lane<std::string> downloads_ = pool("downloads", 2);
};

TEST(PrioritiesGuide, visible_thumbnails_come_first) {
  solo::testing::TestLoop loop;
  const auto album = solo::make<Album>(loop);
  for (int id = 1; id <= 4; ++id) album->load(id, false);
  album->load(2, true);
  album->load(4, true);
  album->scrolled_away(2);
  album->scrolled_away(7);
  loop.run();
  EXPECT_EQ(*album->current_state(), "get 4;get 1;get 3;get 2;");
}

}  // namespace priorities
