#include "solo/toolkit/semaphore.hpp"

#include "toolkit/shared_state.hpp"

namespace solo {

std::shared_ptr<WaitQueue> Semaphore::make_queue(std::size_t permits) {
  if (permits == 0) throw ArgumentError("a Semaphore needs at least one permit");
  return std::make_shared<WaitQueue>(permits);
}

WaitQueue& Semaphore::usable(const std::shared_ptr<WaitQueue>& queue) {
  return toolkit_detail::shared_state(queue, "Semaphore");
}

std::optional<Permit> Semaphore::try_acquire() const {
  if (available() == 0) return std::nullopt;
  queue_->set_available(queue_->available() - 1);
  return Permit(queue_);
}

}  // namespace solo
