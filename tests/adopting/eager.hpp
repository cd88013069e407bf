#pragma once

#include <coroutine>
#include <utility>

namespace adopting {

/// The least that another library's coroutine can be: it starts at once, knows no executor, lets
/// errors out to whoever resumed it, and is destroyed with this object.
class Eager {
 public:
  struct promise_type {
    Eager get_return_object() {
      return Eager(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() { throw; }
  };

  Eager(Eager&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  ~Eager() { destroy(); }

  bool is_done() const { return frame_.done(); }
  void destroy() {
    if (frame_) std::exchange(frame_, nullptr).destroy();
  }

 private:
  explicit Eager(std::coroutine_handle<> frame) : frame_(frame) {}

  std::coroutine_handle<> frame_;
};

}  // namespace adopting
