#pragma once

#include <cstddef>

#include "solo/export.hpp"
#include "solo/job/detail/polled_wait.hpp"
#include "solo/job/waker.hpp"

namespace solo {

namespace detail {
class ChannelCore;
}

/// Waits in their order of arrival. Its owner says how many can be served, and that many from the
/// front are woken and admitted. One that leaves unserved passes its turn on.
///
/// It belongs to the thread of the loop that has waited in it. Waits that are in it when it is
/// destroyed throw `SourceLost`, and are not asked `ready` again.
class SOLO_API WaitQueue : detail::Pinned {
  struct Entry : detail::ListLink<Entry> {
    /// Null before it has joined a queue, and once that queue is gone.
    WaitQueue* queue = nullptr;
    detail::PolledWait* wait = nullptr;
    bool is_admitted = false;
  };

 public:
  /// A member of a wait, which keeps its position until it is destroyed. A copy has no position.
  class Place {
   public:
    Place() = default;
    Place(const Place& /*other*/) noexcept {}
    Place& operator=(const Place&) = delete;
    ~Place() {
      if (entry_.wait != nullptr) leave(entry_);
    }

   private:
    friend class WaitQueue;
    Entry entry_;
  };

  /// It begins with that many that can be served.
  explicit WaitQueue(std::size_t available = 0) noexcept : available_(available) {}
  ~WaitQueue();

  /// For `ready`: joins the queue if need be, and says whether the wait is among those that can be
  /// served. If not, it is woken when it is.
  bool admits(Place& place, Waker& waker) {
    if (place.entry_.queue != this) join(place.entry_, detail::PolledWait::of(waker));
    return place.entry_.is_admitted;
  }

  /// For a `take` that uses something up: the wait leaves, and one fewer is available. A state
  /// error if it is not admitted.
  void use_up(Place& place) {
    Entry& entry = place.entry_;
    if (entry.queue != this || !entry.is_admitted) {
      detail::throw_state_error("use_up was called for a wait that its WaitQueue has not admitted");
    }
    entry.unlink();
    entry.queue = nullptr;
    entry.wait = nullptr;
    --admitted_count_;
    --available_;
  }

  /// Says how many waits can be served, and wakes that many from the front.
  void set_available(std::size_t count) {
    require_own_thread();
    serve(count);
  }
  /// What `set_available` last said, less what has been used up since.
  std::size_t available() const {
    require_own_thread();
    return available_;
  }
  /// How many of those are due to nobody in the queue, and so may be taken without waiting.
  std::size_t spare() const { return available() - admitted_count_; }
  /// Has every wait asked again. They keep their positions.
  void wake_all();

  /// Throws `WrongThread` on any other than the queue's thread, as its other members do.
  void require_own_thread() const {
    if (loop_ && !loop_->is_own_thread() && !loop_->is_shut_down()) loop_->require_own_thread();
  }

 private:
  /// It checks the thread itself, and not in its destructors.
  friend class detail::ChannelCore;

  void serve(std::size_t count) noexcept {
    available_ = count;
    if (admitted_count_ > count || !waiting_.empty()) rebalance();
  }
  void join(Entry& entry, detail::PolledWait& wait) {
    if (loop_.get() != &wait.loop()) move_to(wait.loop());
    if (entry.wait != nullptr) leave(entry);
    entry.queue = this;
    entry.wait = &wait;
    entry.is_admitted = false;
    admitted_count_ < available_ ? admit(entry) : waiting_.push_back(entry);
  }
  void admit(Entry& entry) noexcept {
    admitted_.push_back(entry);
    entry.is_admitted = true;
    ++admitted_count_;
  }
  static void leave(Entry& entry) noexcept;
  /// Moves the boundary between the two lists to where `available_` puts it.
  void rebalance() noexcept;
  void move_to(detail::LoopCore& loop);

  /// Nobody is in `waiting_` while fewer are admitted than can be served.
  detail::List<Entry> admitted_;
  detail::List<Entry> waiting_;
  std::size_t admitted_count_ = 0;
  std::size_t available_;
  detail::Ref<detail::LoopCore> loop_;
};

}  // namespace solo
