#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/logged_test.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace lanes_fixture {

using namespace solo;
using namespace support;
using namespace std::chrono_literals;
using solo::sleep;
using Ctx = StateContext<int>;
using Body = Callback<Task<>(Ctx)>;
using Options = EnqueueOptions<int>;
using Gathering = AccumulatorOptions<int>;

/// A controller that hides nothing, with hooks that a test can set.
class Open : public Controller<int> {
 public:
  explicit Open(const Init& init, const LaneOptions& options = {}) : Controller(init, 0, options) {}

  using Controller::accumulate, Controller::collect, Controller::enqueue, Controller::queue;
  using Controller::external_set_state, Controller::lane, Controller::pool;

  Callback<void(const AnyJob&)> started;
  Callback<void(const AnyJob&)> finished;
  Callback<void()> closed;

 private:
  void on_start(const AnyJob& job) override {
    if (started) started(job);
  }
  void on_finish(const AnyJob& job) override {
    if (finished) finished(job);
  }
  void on_close() override {
    if (closed) closed();
  }
};

inline void expect_keys(const std::vector<AnyJob>& jobs, std::string_view expected,
                        Where where = Where::current()) {
  std::string keys;
  for (const AnyJob& job : jobs) keys += (keys.empty() ? "" : " ") + to_string(job.key());
  expect_text(keys, expected, where);
}

/// A controller with the lanes `a` and `b` and the pool `p` of two. Bodies log `NAME@MILLISECONDS`
/// as they start, and a test fails if it leaves anything in the log unchecked.
class LanesTest : public LoggedTest<LanesTest> {
 public:
  LanesTest() {
    loop.on_uncaught([this](const Failed& failure) { log("uncaught " + failure.message()); });
  }

  void expect_no_timer(Where where = Where::current()) {
    const Duration before = loop.elapsed();
    loop.run();
    expect_text(loop.elapsed() == before ? "no timer" : "a timer", "no timer", where);
  }
  static void expect_throws(const Callback<void()>& call, std::string_view expected,
                            Where where = Where::current()) {
    expect_text(thrown_by(call), expected, where);
  }

  void stamp(const std::string& name) { log(name + "@" + std::to_string(loop.elapsed() / 1ms)); }
  Task<> work(std::string name, Duration span) {
    stamp(name);
    co_await sleep(span);
  }
  Body works(const char* name, Duration span = 10ms) {
    return [=, this](Ctx) { return work(name, span); };
  }
  /// A body that awaits what `get` gives after `delay`, and logs how that went.
  Body awaits(const Callback<Job<>()>& get, Duration delay = 0ms) {
    return [=, this](Ctx) -> Task<> {
      co_await sleep(delay);
      try {
        co_await get();
        stamp("got it");
      } catch (...) {
        log(caught());
      }
    };
  }
  StateHandler<int, Cancelled> notes(const char* event) {
    return [=, this](int, const Cancelled&) -> std::optional<int> {
      stamp(event);
      return std::nullopt;
    };
  }

  static SoloJob<> put(const Lane<int>& lane, Options options, const Body& body) {
    return lane.enqueue(std::move(options), body);
  }
  /// A job whose key is its name.
  SoloJob<> put(const Lane<int>& lane, const char* name, Duration span = 10ms) {
    return put(lane, {.key = name}, works(name, span));
  }
  /// An accumulator whose groups are named by their events.
  Accumulator<char> gather(const Lane<int>& lane, Gathering options, Duration span = 0ms) {
    return lane.collect<char>(std::move(options), [=, this](Ctx, const std::vector<char>& events) {
      return work({events.begin(), events.end()}, span);
    });
  }

  solo::testing::TestLoop loop;
  Owned<Open> controller = make<Open>(loop);
  Lane<int> a = controller->lane("a");
  Lane<int> b = controller->lane("b");
  Lane<int> p = controller->pool("p", 2);
};

}  // namespace lanes_fixture
