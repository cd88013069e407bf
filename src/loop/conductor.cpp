#include "loop/conductor.hpp"

namespace solo::detail {

void Conductor::take_turn() noexcept {
  loop_.budget_.renew();
  loop_.ready_.pop_front()->run();
}

void Conductor::list_due(std::vector<Timer*>& due) {
  due.clear();
  Heap& timers = loop_.timers_;
  const HeapNode* const first = timers.top();
  if (first == nullptr || static_cast<const Timer*>(first)->deadline() > loop_.now()) return;
  while (timers.top() != nullptr && timers.top()->rank == first->rank) {
    timers.remove(*due.emplace_back(static_cast<Timer*>(timers.top())));
  }
  for (Timer* timer : due) timers.push(*timer);
}

void Conductor::expire(Timer& timer) noexcept {
  loop_.timers_.remove(timer);
  timer.expire();
}

}  // namespace solo::detail
