#pragma once

#include <gmock/gmock-matchers.h>

#include <string>
#include <variant>

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace safety_fixture {

using namespace job_fixture;
using ::testing::HasSubstr;

struct Off {};
struct On {};
using Power = std::variant<Off, On>;

struct Device : Controller<Power> {
  explicit Device(const Init& init, const LaneOptions& options = {})
      : Controller(init, On{}, options) {}
  using Controller::enqueue;
  using Controller::external_set_state;
  using Controller::job;
  Lane<Power> pool = Controller::pool("pool", 1'000'000);
};
using AnyPower = Device::Context<>;
using OnlyOn = Device::Context<On>;

class SafetyTest : public JobTest {
 public:
  SafetyTest() {
    loop.on_uncaught([this](const Failed& failure) {
      last_uncaught = failure.message();
      log("uncaught " + (failure.is<StateError>() ? "StateError" : failure.message()));
    });
  }

  /// `FILE:LINE` of the line that lies this far below the call.
  static std::string line_below(unsigned lines, Where where = Where::current()) {
    return where.file_name() + (":" + std::to_string(where.line() + lines));
  }

  std::string last_uncaught;
  Owned<Device> device = solo::make<Device>(loop);
};

}  // namespace safety_fixture
