#include "loop/probe.hpp"

#include <utility>

#include "solo/loop/errors.hpp"

namespace solo::detail {

Probe::Probe(LoopCore& loop) : loop_(&loop) {
  loop.require_own_thread();
  if (loop.is_shut_down()) throw StateError("a loop that is ending cannot be watched");
  next_ = std::exchange(loop.probe, this);
  loop.review_watchers();
}

void Probe::detach() noexcept {
  LoopCore* const loop = std::exchange(loop_, nullptr);
  if (loop == nullptr) return;
  Probe** link = &loop->probe;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  loop->review_watchers();
}

void Conductor::read_inbox() noexcept {
  int no_turns = 0;
  loop_.read_inbox(no_turns);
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
