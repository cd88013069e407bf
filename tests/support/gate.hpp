#pragma once

#include <coroutine>
#include <exception>
#include <utility>
#include <vector>

namespace support {

/// A standard awaitable that knows nothing of solo, so nothing can tell it to stop. `co_await gate`
/// waits until the test calls `open` or `fail`, which it must do in the end.
class Gate {
 public:
  void open() {
    is_open_ = true;
    for (const std::coroutine_handle<> waiter : std::exchange(waiters_, {})) waiter.resume();
  }
  template <class E>
  void fail(E error) {
    error_ = std::make_exception_ptr(std::move(error));
    open();
  }
  bool is_awaited() const noexcept { return !waiters_.empty(); }

  bool await_ready() const noexcept { return is_open_; }
  void await_suspend(std::coroutine_handle<> waiter) { waiters_.push_back(waiter); }
  void await_resume() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::vector<std::coroutine_handle<>> waiters_;
  std::exception_ptr error_;
  bool is_open_ = false;
};

}  // namespace support
