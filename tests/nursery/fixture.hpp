#pragma once

#include <memory>
#include <string>
#include <utility>

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace nursery_fixture {

using namespace job_fixture;

struct Ready {
  int n = 0;
};
struct Off {};
using State = std::variant<Ready, Off>;
using ReadyCtx = StateContext<State, Ready>;

class Device : public Controller<State> {
 public:
  explicit Device(const Init& init) : Controller(init, Ready{}) {}

  using Controller::enqueue;
  using Controller::external_set_state;
};

class NurseryTest : public JobTest {
 public:
  /// Starts a root whose end is logged as `root OUTCOME`.
  Job<> root(Body body) { return watch(start({.key = "root"}, std::move(body))); }

  /// Sleeps and logs `NAME`, with a local that logs `~NAME`.
  Task<> work(Duration span, const char* name) {
    const Tracked local(log, name);
    co_await step(span, name);
  }
  Task<int> value(Duration after, int result) {
    co_await sleep(after);
    co_return result;
  }
};

}  // namespace nursery_fixture
