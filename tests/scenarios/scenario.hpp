#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>

#include "solo/solo.hpp"
#include "solo/testing.hpp"
#include "support/log.hpp"

namespace scenario {

using namespace std::chrono_literals;
using solo::Job;
using solo::Policy;
using solo::Task;

/// A server or device. A call logs its name, and is answered 10 ms later.
class Remote {
 public:
  explicit Remote(support::Log& log) : log_(log) {}

  Task<> call(std::string name) {
    log_(name);
    EXPECT_FALSE(std::exchange(is_busy_, true)) << name << " overlaps another call";
    const Busy busy{is_busy_};
    co_await solo::sleep(10ms);
    if (std::exchange(fails_next, false)) throw std::runtime_error(name + " failed");
  }

  bool fails_next = false;

 private:
  struct Busy {
    ~Busy() { flag = false; }
    bool& flag;
  };

  support::Log& log_;
  bool is_busy_ = false;
};

class Scenario : public ::testing::Test {
 public:
  /// Runs the loop until it is idle, and gives what was logged since the last call.
  std::string run() {
    loop.run();
    return log.take();
  }

  support::Log log;
  Remote remote{log};
  solo::testing::TestLoop loop;
};

}  // namespace scenario
