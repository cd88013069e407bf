#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace lifetimes {

using namespace std::chrono_literals;

struct Disk {
  solo::Task<> write(std::string text) {
    co_await solo::sleep(10ms);
    content += text;
  }
  std::string content;
};

class Journal : public solo::Controller<int> {
 public:
  Journal(const solo::Init& init, Disk& disk) : Controller(init, 0), disk_(disk) {}

  // [captures]
  solo::Job<> append(const std::string& line) {
    // `line` is copied, since the body runs after this call has returned. `this` is safe.
    return enqueue([this, line](Context<> ctx) { return ctx.join(disk_.write(line)); });
  }
  // [/captures]

  // [make]
  solo::Job<> record(const solo::Channel<std::string>& lines) {
    return enqueue([stream = lines.stream()](Context<> ctx) {
      int& count = ctx.make<int>(0);  // The body returns at once, and the child goes on.
      ctx.each(stream, [&count](Context<> child, const std::string&) { child.emit(++count); });
    });
  }
  // [/make]

 private:
  Disk& disk_;
};

TEST(LifetimesGuide, a_drain_finishes_the_work_before_anything_is_destroyed) {
  // [order]
  Disk disk;  // What jobs use comes first, and so goes last.
  solo::EventLoop loop;
  const auto journal = solo::make<Journal>(loop, disk);

  journal->append("one ");
  journal->append("two");
  loop.run(journal->close(solo::CloseMode::drain));
  // [/order]
  EXPECT_EQ(disk.content, "one two");
}

TEST(LifetimesGuide, a_joined_write_outlives_the_owner) {
  Disk disk;
  solo::testing::TestLoop loop;
  auto journal = solo::make<Journal>(loop, disk);
  journal->append("one");
  const auto queued = journal->append("two");
  loop.advance(5ms);
  journal.reset();
  loop.run();
  EXPECT_EQ(disk.content, "one");
  EXPECT_EQ(queued.outcome_text(), "Cancelled(closed)");
}

TEST(LifetimesGuide, a_child_uses_what_make_gave_after_the_body_has_returned) {
  Disk disk;
  solo::testing::TestLoop loop;
  const auto journal = solo::make<Journal>(loop, disk);
  const solo::Channel<std::string> lines;
  journal->record(lines);
  loop.run();
  lines.send("one");
  lines.send("two");
  loop.run();
  EXPECT_EQ(*journal->current_state(), 2);
}

}  // namespace lifetimes
