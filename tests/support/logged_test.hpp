#pragma once

#include <gtest/gtest.h>

#include <source_location>
#include <string_view>

#include "solo/testing.hpp"
#include "support/log.hpp"
#include "support/thrown.hpp"

namespace support {

using Where = std::source_location;

inline void expect_text(std::string_view actual, std::string_view expected,
                        Where where = Where::current()) {
  if (actual == expected) return;
  ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line()))
      << "expected: " << expected << "\n  actual: " << actual;
}

/// An empty `expected` says that the job has not ended.
inline void expect_outcome(const solo::AnyJob& job, std::string_view expected,
                           Where where = Where::current()) {
  expect_text(job.outcome_text(), expected, where);
}

/// A test that checks one log, and fails if it leaves anything in it unchecked. `Fixture` has the
/// member `loop`, which it declares after whatever its jobs use.
template <class Fixture>
class LoggedTest : public ::testing::Test {
 public:
  void TearDown() override { expect_log(""); }

  void expect_log(std::string_view expected, Where where = Where::current()) {
    expect_text(log.take(), expected, where);
  }
  /// Runs the loop until it is idle, or for `span`, and checks the log.
  void expect_run(std::string_view expected, Where where = Where::current()) {
    static_cast<Fixture*>(this)->loop.run();
    expect_log(expected, where);
  }
  void expect_after(solo::Duration span, std::string_view expected,
                    Where where = Where::current()) {
    static_cast<Fixture*>(this)->loop.advance(span);
    expect_log(expected, where);
  }

  static solo::Task<> value_of(solo::Job<> job) { co_await job; }
  static solo::Task<> fail(solo::Duration after, const char* message = "boom") {
    co_await solo::sleep(after);
    throw Boom(message);
  }
  solo::Task<> step(solo::Duration after, const char* event) {
    co_await solo::sleep(after);
    log(event);
  }

  Log log;
};

}  // namespace support
