// The host of docs/hosts.md, on a stand-in for a framework's dispatcher.
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "conformance/host.hpp"

namespace conformance {
namespace {

/// Calls functions at their times, on the thread that runs it. Any thread may add one.
class Dispatcher {
 public:
  void call_at(solo::TimePoint time, std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    calls_.emplace(time, std::move(action));
    changed_.notify_one();
  }
  void run_one() {
    std::unique_lock lock(mutex_);
    while (calls_.empty() || calls_.begin()->first > solo::Clock::now()) {
      calls_.empty() ? changed_.wait(lock) : void(changed_.wait_until(lock, calls_.begin()->first));
    }
    const auto due = calls_.extract(calls_.begin());
    lock.unlock();
    due.mapped()();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<solo::TimePoint, std::function<void()>> calls_;
};

// [host]
class DispatcherLoop final : public solo::Loop {
 public:
  explicit DispatcherLoop(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}
  ~DispatcherLoop() override { shut_down(); }

 private:
  void wake() noexcept override {
    if (!is_woken_.exchange(true)) take_turn_at(solo::Clock::now());
  }

  // The dispatcher may outlive the loop, so its calls look before they touch it.
  void take_turn_at(solo::TimePoint time) {
    dispatcher_.call_at(time, [this, time, alive = std::weak_ptr(alive_)] {
      if (alive.expired()) return;
      is_woken_ = false;
      if (alarm_ == time) alarm_.reset();
      const solo::Backlog backlog = run_batch();
      if (backlog.ready) wake();
      if (backlog.deadline && (!alarm_ || backlog.deadline < alarm_)) {
        take_turn_at(alarm_.emplace(*backlog.deadline));
      }
    });
  }

  Dispatcher& dispatcher_;
  const std::shared_ptr<int> alive_ = std::make_shared<int>();
  std::atomic<bool> is_woken_ = false;
  std::optional<solo::TimePoint> alarm_;
};
// [/host]

class DispatcherHost final : public Host {
 public:
  solo::Loop& loop() override { return loop_; }
  void run() override {
    while (!is_stopped_ && (timers_ != 0 || !loop_.is_idle())) dispatcher_.run_one();
  }
  void stop() override { is_stopped_ = true; }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    ++timers_;
    dispatcher_.call_at(solo::Clock::now() + delay, [this, action = std::move(action)] {
      --timers_;
      action();
    });
  }

 private:
  Dispatcher dispatcher_;
  DispatcherLoop loop_{dispatcher_};
  int timers_ = 0;
  bool is_stopped_ = false;
};

// [suite]
INSTANTIATE_TEST_SUITE_P(Custom, Conformance,
                         testing::Values(kind_of<DispatcherHost>("dispatcher")));
// [/suite]

}  // namespace
}  // namespace conformance
