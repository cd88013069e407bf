#pragma once

#include <chrono>
#include <future>
#include <solo/solo.hpp>
#include <thread>

#include "support/thrown.hpp"

namespace adopting {

using namespace std::chrono_literals;

class Counter : public solo::Controller<int> {
 public:
  explicit Counter(solo::Init init) : Controller(init, 0) {}

  /// Gives the new count. It fails for a negative amount.
  solo::SoloJob<int> add(int amount, solo::Duration delay) {
    return enqueue([=](Context<> ctx) -> solo::Task<int> {
      if (delay != 0ms) co_await solo::sleep(delay);
      if (amount < 0) throw support::Boom();
      ctx.set_state(*ctx.state() + amount);
      co_return *ctx.state();
    });
  }
};

/// A counter on a thread and a loop of its own.
class Worker {
 public:
  Worker() {
    std::promise<void> ready;
    auto is_ready = ready.get_future();
    thread_ = std::jthread([this, ready = std::move(ready)]() mutable {
      solo::EventLoop loop;
      const auto owned = solo::make<Counter>(loop);
      const solo::KeepAlive alive(loop);
      counter = owned.remote();
      ready.set_value();
      loop.run_until([this] { return is_stopped_; });
    });
    is_ready.wait();
  }
  ~Worker() {
    counter.call([this](Counter&) { is_stopped_ = true; });
  }

  solo::RemoteJob<int> add(int amount, solo::Duration delay = 0ms) const {
    return counter.call(&Counter::add, amount, delay);
  }

  solo::Remote<Counter> counter;

 private:
  bool is_stopped_ = false;
  std::jthread thread_;
};

}  // namespace adopting
