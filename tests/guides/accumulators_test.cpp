#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/log.hpp"

namespace accumulators {

using namespace std::chrono_literals;

struct Server {
  solo::Task<> save(std::string text) {
    log("save " + text);
    co_return;
  }
  solo::Task<> report(std::vector<std::string> events) {
    log("report " + std::to_string(events.size()));
    co_return;
  }
  support::Log log;
};

// [editor]
class Editor : public solo::Controller<std::string> {
 public:
  Editor(const solo::Init& init, Server& server) : Controller(init, ""), server_(server) {}

  solo::Job<> edit(const std::string& text) { return drafts_.add(text); }
  solo::Completion save_now() { return drafts_.flush(); }
  solo::Job<> track(const std::string& event) { return analytics_.add(event); }

 private:
  Server& server_;

  // The newest text, after 300 ms of quiet or 2 s of typing.
  solo::Accumulator<std::string> drafts_ = accumulate<std::string>(
      {.timing = solo::debounce(300ms, 2s)},
      [](const std::string& /*so_far*/, std::string newest) { return newest; },
      [this](Context<> ctx, const std::string& text) -> solo::Task<> {
        co_await server_.save(text);
        ctx.emit(text);
      });

  // Every event, in at most one request a second.
  solo::Accumulator<std::string> analytics_ = collect<std::string>(
      {.timing = solo::throttle(1s), .capacity = 10'000},
      [this](Context<>, const std::vector<std::string>& events) { return server_.report(events); });
};
// [/editor]

TEST(AccumulatorsGuide, edits_are_debounced_and_events_batched) {
  Server server;
  solo::testing::TestLoop loop;
  const auto editor = solo::make<Editor>(loop, server);
  for (const char* text : {"s", "so", "solo"}) {
    editor->edit(text);
    editor->track("key");
    loop.advance(100ms);
  }
  loop.run(editor->close(solo::CloseMode::drain));
  EXPECT_EQ(server.log.take(), "report 1, save solo, report 2");
  EXPECT_EQ(loop.elapsed(), 1s);
}

// [flush]
solo::Task<> save_and_quit(Editor& editor) {
  co_await editor.save_now();
  // Whatever else is waiting runs now too, and is cancelled if it takes over 5 s.
  co_await editor.close(solo::CloseMode::flush, 5s);
}
// [/flush]

TEST(AccumulatorsGuide, a_flush_does_not_wait_for_the_timing) {
  Server server;
  solo::testing::TestLoop loop;
  const auto editor = solo::make<Editor>(loop, server);
  editor->track("key");
  loop.advance(100ms);
  editor->track("key");
  editor->edit("solo");
  loop.run(save_and_quit(*editor));
  EXPECT_EQ(server.log.take(), "report 1, save solo, report 1");
  EXPECT_LT(loop.elapsed(), 300ms);
}

}  // namespace accumulators
