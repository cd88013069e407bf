#pragma once

#include <utility>

#include "solo/thread/detail/beacon.hpp"

namespace solo::detail {

/// Something of Qt's on the loop's thread that can be told to stop, and says when it has ended.
class QtOperation final : public Beacon {
 public:
  QtOperation(const char* its_name, Callback<void()> stop) noexcept
      : name_(its_name), stop_(std::move(stop)) {}

  /// `is_abort` says that it ended by being stopped, which is an error unless the wait asked.
  void end(std::exception_ptr failure, bool is_abort) noexcept {
    if (is_lit()) return;
    has_result_ = !is_abort || !was_asked_to_stop_;
    if (has_result_) error = std::move(failure);
    light();
  }

  const char* what() const noexcept override { return name_; }
  bool abandon() noexcept override {
    if (!is_lit() && !std::exchange(was_asked_to_stop_, true)) stop_();
    return false;
  }
  bool has_result() const noexcept override { return has_result_; }

 private:
  const char* name_;
  Callback<void()> stop_;
  bool was_asked_to_stop_ = false;
  bool has_result_ = false;
};

}  // namespace solo::detail
