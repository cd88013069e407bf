#include <map>
#include <thread>

#include "conformance/host.hpp"

namespace conformance {
namespace {

/// The built-in loop, run by itself. The program's timers can only be jobs.
class BuiltInHost final : public Host {
 public:
  solo::Loop& loop() override { return loop_; }
  void run() override {
    loop_.run_until([this] { return is_stopped_; });
  }
  void stop() override { is_stopped_ = true; }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    solo::spawn(loop_, [delay, action = std::move(action)](solo::JobContext) -> solo::Task<> {
      co_await solo::sleep(delay);
      action();
    });
  }

 private:
  solo::EventLoop loop_;
  bool is_stopped_ = false;
};

/// A game, which polls the loop once in each frame.
class GameHost final : public Host {
 public:
  solo::Loop& loop() override { return loop_; }
  void run() override {
    while (!is_stopped_ && (!loop_.is_idle() || !timers_.empty())) {
      if (!timers_.empty() && timers_.begin()->first <= solo::Clock::now()) {
        timers_.extract(timers_.begin()).mapped()();
      }
      if (!loop_.poll()) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  void stop() override { is_stopped_ = true; }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    timers_.emplace(solo::Clock::now() + delay, std::move(action));
  }

 private:
  solo::EventLoop loop_;
  std::multimap<solo::TimePoint, std::function<void()>> timers_;
  bool is_stopped_ = false;
};

INSTANTIATE_TEST_SUITE_P(BuiltIn, Conformance,
                         testing::Values(kind_of<BuiltInHost>("run"), kind_of<GameHost>("polled")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace conformance
