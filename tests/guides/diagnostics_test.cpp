#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <solo/diagnostics.hpp>
#include <solo/testing.hpp>
#include <stdexcept>
#include <string>

namespace diagnostics_guide {

using namespace std::chrono_literals;

class Album : public solo::Controller<std::string> {
 public:
  explicit Album(solo::Init init) : Controller(init, "signed out") {}

  void sign_in() {
    enqueue({.key = "sign in"}, [](Context<> ctx) -> solo::Task<> {
      co_await solo::sleep(120ms);
      ctx.emit("signed in");
    });
  }

  void list() {
    enqueue({.key = "list albums"}, [](Context<> ctx) -> solo::Task<> {
      co_await solo::sleep(260ms);
      ctx.emit("12 albums");
    });
  }

  /// One that takes no time to send fails.
  solo::Job<> upload(const char* name, solo::Duration sending) {
    return uploads_.enqueue({.key = name}, [sending](Context<> ctx) -> solo::Task<> {
      const auto resize = ctx.child({.key = "resize"}, [](Context<>) { return solo::sleep(90ms); });
      co_await ctx.run(resize);
      if (sending == 0ms) throw std::runtime_error("over quota");
      const auto send = ctx.child({.key = "send"}, [sending](Context<> child) -> solo::Task<> {
        co_await child.join(solo::sleep(sending));
      });
      co_await ctx.run(send);
    });
  }

 private:
  solo::Lane<std::string> uploads_ = pool("uploads", 2);
};

TEST(DiagnosticsGuide, the_dump_shows_a_slow_upload) {
  solo::testing::TestLoop loop;
  const auto album = solo::make<Album>(loop);
  ::testing::internal::CaptureStderr();
  // [dump]
  solo::track_ages(loop);  // Optional: without it, the dump has no ages.
  for (const char* name : {"beach.jpg", "dunes.jpg", "pier.jpg"}) album->upload(name, 1min);
  loop.advance(2s);
  std::cerr << solo::live_jobs(loop);
  // [/dump]
  const std::string dump = ::testing::internal::GetCapturedStderr();
  EXPECT_TRUE(dump.starts_with("Album, lane uploads\n  Job(beach.jpg) in its body, 2 s old"))
      << dump;
}

TEST(DiagnosticsGuide, the_watchdog_reports_a_slow_close) {
  solo::testing::TestLoop loop;
  const auto album = solo::make<Album>(loop);
  std::string log;
  // [watchdog]
  const solo::Watchdog watchdog(loop, 5s,
                                [&](const solo::Stall& stall) { log += to_string(stall); });
  // [/watchdog]
  album->upload("beach.jpg", 1min);
  loop.advance(2s);
  loop.run(album->close());
  EXPECT_TRUE(log.starts_with("Album has been closing for 5 s\nJob(beach.jpg) was asked")) << log;
}

// docs/images/timeline.png shows the page that this leaves in the test's folder.
TEST(DiagnosticsGuide, the_recorder_saves_a_timeline) {
  solo::testing::TestLoop loop;
  const auto use_album = [&loop] {
    const auto album = solo::make<Album>(loop);
    album->sign_in();
    album->list();
    loop.advance(120ms);
    album->upload("beach.jpg", 210ms);
    album->upload("dunes.jpg", 0ms).ignore_failure();
    const solo::Job<> pier = album->upload("pier.jpg", 230ms);
    album->upload("sunset.jpg", 150ms);
    loop.advance(340ms);
    pier.cancel();
    loop.run();
  };
  // [trace]
  const solo::TraceRecorder recorder(loop);
  use_album();
  recorder.save("album.html");  // Or album.json, for Perfetto.
  // [/trace]
  EXPECT_EQ(recorder.dropped(), 0U);
  EXPECT_GT(std::filesystem::file_size("album.html"), 0U);
}

}  // namespace diagnostics_guide
