#include "solo/job/wait_queue.hpp"

#include <cassert>
#include <initializer_list>

namespace solo {

WaitQueue::~WaitQueue() {
  for (detail::List<Entry>* entries : {&admitted_, &waiting_}) {
    while (Entry* entry = entries->pop_front()) {
      entry->queue = nullptr;
      ++entry->wait->lost_places;
      entry->wait->post();
    }
  }
}

void WaitQueue::move_to(detail::LoopCore& loop) {
  require_own_thread();
  loop_ = detail::Ref<detail::LoopCore>(loop);
}

void WaitQueue::leave(Entry& entry) noexcept {
  WaitQueue* const queue = entry.queue;
  if (queue == nullptr) {
    --entry.wait->lost_places;
    return;
  }
  entry.unlink();
  if (!entry.is_admitted) return;
  --queue->admitted_count_;
  if (!queue->waiting_.empty()) queue->rebalance();
}

void WaitQueue::rebalance() noexcept {
  for (; admitted_count_ > available_; --admitted_count_) {
    assert(!admitted_.empty());
    Entry& last = *admitted_.back();
    last.unlink();
    last.is_admitted = false;
    waiting_.push_front(last);
  }
  while (admitted_count_ < available_ && !waiting_.empty()) {
    Entry& entry = *waiting_.pop_front();
    admit(entry);
    entry.wait->post();
  }
}

void WaitQueue::wake_all() {
  require_own_thread();
  for (const detail::List<Entry>* entries : {&admitted_, &waiting_}) {
    for (Entry* entry = entries->front(); entry != nullptr; entry = entries->after(*entry)) {
      entry->wait->post();
    }
  }
}

}  // namespace solo
