#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"

namespace errors {

struct Unreachable : std::runtime_error {
  Unreachable() : std::runtime_error("unreachable") {}
};

solo::Task<std::string> download(std::string name) {
  if (name == "remote") throw Unreachable();
  if (name == "corrupt") throw std::runtime_error("bad checksum");
  co_return name;
}

// [controller]
class Inbox : public solo::Controller<std::string> {
 public:
  explicit Inbox(const solo::Init& init) : Controller(init, "") {}

  solo::Job<> open(const std::string& name) {
    return enqueue(
        {.key = {"open", name},
         .if_failed = [](const std::string&,
                         const solo::Failed& failure) { return "error: " + failure.message(); },
         .is_expected_error =
             [](const solo::Failed& failure) { return failure.is<Unreachable>(); }},
        [name](Context<> ctx) -> solo::Task<> {
          const std::string text = co_await download(name);
          ctx.emit(text);
        });
  }

  std::vector<std::string> crash_reports;

 private:
  void on_unanswered(const solo::AnyJob& job, const solo::Failed& failure) override {
    crash_reports.push_back(to_string(job) + ": " + failure.message());
  }
};
// [/controller]

// [catch]
solo::Task<bool> try_open(Inbox& inbox, std::string name) {
  try {
    co_await inbox.open(name);
    co_return true;
  } catch (const std::runtime_error&) {
    co_return false;
  }
}
// [/catch]

TEST(ErrorsGuide, only_an_error_that_nobody_reads_or_expects_is_answered) {
  solo::testing::TestLoop loop;
  const auto inbox = solo::make<Inbox>(loop);
  EXPECT_TRUE(loop.run(try_open(*inbox, "local")));
  EXPECT_FALSE(loop.run(try_open(*inbox, "corrupt")));
  inbox->open("corrupt");
  inbox->open("remote");
  loop.run();
  EXPECT_EQ(*inbox->current_state(), "error: unreachable");
  EXPECT_EQ(inbox->crash_reports, std::vector<std::string>{"Job((open, corrupt)): bad checksum"});
}

TEST(ErrorsGuide, the_uncaught_handler_is_the_last_stop) {
  std::string report;
  solo::testing::TestLoop loop;
  // [uncaught]
  loop.on_uncaught([&report](const solo::Failed& failure) { report = solo::full_report(failure); });
  // [/uncaught]
  solo::spawn(loop, {.key = "sync"}, [](solo::JobContext) { throw Unreachable(); });
  loop.run();
  EXPECT_TRUE(report.starts_with("unreachable\n  in Job(sync), made at ")) << report;
}

}  // namespace errors
