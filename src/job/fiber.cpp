#include "solo/job/detail/fiber.hpp"

#include <utility>

#include "job/support.hpp"
#include "platform/per_thread.hpp"

namespace solo::detail {

SOLO_DEFINE_PER_THREAD(StackState, this_stack);

bool is_unattended(const JobCore& job) noexcept {
  for (const Activation* at = this_stack().innermost; at->fiber != nullptr; at = at->outer) {
    if (&at->fiber->job() == &job) return at->fiber->is_unattended();
  }
  return false;
}

void Frame::fail(std::exception_ptr thrown) noexcept {
  (caller != nullptr ? caller : this)->error = std::move(thrown);
  stays = stays || caller == nullptr;
}

std::exception_ptr Fiber::unwind() noexcept {
  std::exception_ptr error;
  if (state == State::ended) error = std::move(top->error);
  state = State::idle;
  destroy_frames(std::exchange(top, nullptr));
  return error;
}

SOLO_NOINLINE void Fiber::review_wait() noexcept {
  if (loop->is_shut_down()) return cut_wait();
  tell_probes(*loop, [this](Probe& probe) { probe.on_suspend(*this); });
  if (wait->is_complete()) return loop->post(*this);
  interrupt();
}

void Fiber::interrupt() noexcept {
  if (wait == nullptr || wait->is_complete() || !wait->must_stop()) return;
  if (!std::exchange(wait->interrupted_, true)) wait->interrupt();
}

void Fiber::hurry() noexcept {
  if (state == State::suspended) {
    // It is taking its wait's result, further up the stack.
    if (wait == nullptr) return;
    // A wait that it does not heed a cancellation in would resume the user's code.
    if (!wait->must_stop()) return;
    if (!wait->is_complete()) wait->hurry();
  } else if (state != State::idle || job().phase() <= Phase::body) {
    return;
  }
  if (!is_linked()) return;
  unlink();
  run();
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
