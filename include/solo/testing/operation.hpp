#pragma once

#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/fiber.hpp"
#include "solo/loop/time.hpp"

namespace solo {
namespace testing {

class Operation;

/// What an operation throws when `explore` makes it fail, unless it has an error of its own.
class SOLO_VISIBLE InjectedFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace testing

namespace detail {

class SOLO_API OperationWait final : public Wait, Timer {
 public:
  explicit OperationWait(const testing::Operation& operation);

  bool start();
  void result() const;
  const char* what() const noexcept override { return name_.c_str(); }
  void interrupt() noexcept override;

 private:
  void expire() noexcept override { complete(); }

  std::string name_;
  Duration latency_;
  std::exception_ptr error_;
  bool fails_ = false;
};

}  // namespace detail

namespace testing {

/// What `operation` gives.
class [[nodiscard]] Operation {
 public:
  using wait_type = detail::OperationWait;

  /// `name` is what dumps and stories say that the job waits for.
  Operation(std::string name, Duration latency) noexcept
      : name_(std::move(name)), latency_(latency) {}

  /// The same operation, which throws `error` if it is made to fail.
  template <class E>
  Operation failing_with(E error) const {
    Operation copy = *this;
    copy.error_ = std::make_exception_ptr(std::move(error));
    return copy;
  }

 private:
  friend class detail::OperationWait;

  std::string name_;
  Duration latency_;
  std::exception_ptr error_;
};

/// For a fake to await where the real thing would do I/O. It is a `sleep` that `explore` can make
/// faster, slower or fail at its end. On any other loop it is only a `sleep`.
template <class Rep, class Period>
Operation operation(std::string name, std::chrono::duration<Rep, Period> latency) noexcept {
  return {std::move(name), to_duration(latency)};
}

}  // namespace testing
}  // namespace solo
