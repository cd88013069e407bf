#include "solo/job/detail/fiber.hpp"

#include <utility>

#include "job/extras.hpp"
#include "job/support.hpp"

namespace solo::detail {

void destroy_frames(Frame* top) noexcept {
  while (top != nullptr) std::exchange(top, top->caller)->handle.destroy();
}

std::exception_ptr Fiber::unwind() noexcept {
  std::exception_ptr error;
  if (state == State::returned) error = std::move(top->error);
  state = State::idle;
  destroy_frames(std::exchange(top, nullptr));
  return error;
}

[[gnu::noinline]] void Fiber::review_wait() noexcept {
  if (loop->is_shut_down()) return cut_wait();
  tell_probes(*loop, [this](Probe& probe) { probe.on_suspend(*this); });
  if (wait->is_complete()) return loop->post(*this);
  interrupt();
}

void Fiber::interrupt() noexcept {
  if (wait == nullptr || wait->is_complete() || !wait->must_stop()) return;
  if (!std::exchange(wait->interrupted_, true)) wait->interrupt();
}

void Fiber::cut_wait() noexcept {
  Wait& cut = *std::exchange(wait, nullptr);
  stop();
  if (!cut.is_complete()) cut.sever();
  cut.forgo();
}

void Fiber::sever() noexcept {
  if (state != State::suspended) return;
  cut_wait();
  loop->post(*this);
}

}  // namespace solo::detail
