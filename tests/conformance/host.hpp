#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <solo/solo.hpp>

namespace conformance {

/// A loop with the program around it. Tests use the loop before and after `run`, and from its work.
class Host {
 public:
  virtual ~Host() = default;

  virtual solo::Loop& loop() = 0;
  /// Runs the program until the loop has nothing left, or until `stop`.
  virtual void run() = 0;
  /// From the loop's work: has `run` return soon, leaving the rest undone.
  virtual void stop() = 0;
  /// Calls `action` from a timer of the program's own, where it may use the loop.
  virtual void after(std::chrono::milliseconds delay, std::function<void()> action) = 0;
};

struct HostKind {
  const char* name;
  std::unique_ptr<Host> (*make)();

  friend std::ostream& operator<<(std::ostream& out, const HostKind& kind) {
    return out << kind.name;
  }
};

template <class H, auto... Args>
HostKind kind_of(const char* name) {
  return {name, []() -> std::unique_ptr<Host> { return std::make_unique<H>(Args...); }};
}

/// Instantiate it with `testing::Values(kind_of<YourHost>("name"))`.
class Conformance : public testing::TestWithParam<HostKind> {};

}  // namespace conformance
