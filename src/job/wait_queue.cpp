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

void WaitQueue::join(Entry& entry, Waker& waker) {
  detail::PolledWait& wait = detail::PolledWait::of(waker);
  if (loop_.get() != &wait.loop()) {
    require_own_thread();
    loop_ = detail::Ref<detail::LoopCore>(wait.loop());
  }
  if (entry.wait != nullptr) leave(entry);
  entry.queue = this;
  entry.wait = &wait;
  entry.is_admitted = false;
  admitted_count_ < available_ ? admit(entry) : waiting_.push_back(entry);
}

void WaitQueue::leave(Entry& entry) noexcept {
  if (entry.queue == nullptr) {
    --entry.wait->lost_places;
    return;
  }
  entry.unlink();
  if (!entry.is_admitted) return;
  --entry.queue->admitted_count_;
  entry.queue->admit_waiting();
}

void WaitQueue::admit(Entry& entry) noexcept {
  admitted_.push_back(entry);
  entry.is_admitted = true;
  ++admitted_count_;
}

void WaitQueue::admit_waiting() noexcept {
  while (admitted_count_ < available_ && !waiting_.empty()) {
    Entry& entry = *waiting_.pop_front();
    admit(entry);
    entry.wait->post();
  }
}

void WaitQueue::serve(std::size_t count) noexcept {
  available_ = count;
  for (; admitted_count_ > count; --admitted_count_) {
    assert(!admitted_.empty());
    Entry& last = *admitted_.back();
    last.unlink();
    last.is_admitted = false;
    waiting_.push_front(last);
  }
  admit_waiting();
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
