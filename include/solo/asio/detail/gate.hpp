#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "solo/asio/library.hpp"
#include "solo/loop/detail/list.hpp"
#include "solo/loop/detail/loop_core.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/thread_life.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// A handler that has to wait for its turn.
class Step : public detail::ListLink<Step>, public detail::Pooled {
 public:
  virtual ~Step() = default;
  virtual void run() = 0;
};

template <class F>
std::unique_ptr<Step> make_step(F handler) {
  struct Holder final : Step {
    explicit Holder(F&& held) : handler(std::move(held)) {}
    void run() override { handler(); }
    F handler;
  };
  return std::make_unique<Holder>(std::move(handler));
}

/// Cheaper to get than a `std::thread::id`.
using ThreadId = const void*;
inline ThreadId this_thread_id() noexcept { return &detail::this_thread(); }

/// Lets one thread at a time use a loop. Unlike a strand of Asio's, it costs a handler that meets
/// nobody only two atomic instructions. One that does meet somebody joins a queue.
///
/// The loop's own handlers enter and leave. A call from any other code has no end that could be
/// seen, so its thread takes a lease instead:
/// - in one of the context's handlers, until a handler that is deferred behind that one has run;
/// - outside them, until the context runs again.
class Gate : detail::Pinned {
 public:
  bool is_inside() const noexcept {
    return inside_.load(std::memory_order_relaxed) == this_thread_id();
  }

 protected:
  /// `is_behind_strand`: a strand keeps the context's handlers apart already.
  explicit Gate(bool is_behind_strand) noexcept : is_behind_strand_(is_behind_strand) {}
  ~Gate() = default;

  // These three are called under the lock.
  virtual bool is_stopped() const noexcept = 0;
  /// Has a later handler call `enter_for_queue` with no newcomer.
  virtual void post_drain() = 0;
  /// Has `end_lease(serial)` called once the present handler has returned.
  virtual void defer_end_of_lease(std::uint64_t serial) = 0;

  /// Fails if anybody is inside, is waiting or has a lease.
  bool try_enter() noexcept {
    State expected = State::open;
    if (!state_.compare_exchange_strong(expected, State::taken, std::memory_order_acquire)) {
      return false;
    }
    inside_.store(this_thread_id(), std::memory_order_relaxed);
    return true;
  }

  void leave() noexcept {
    inside_.store(nullptr, std::memory_order_relaxed);
    State expected = State::taken;
    if (state_.compare_exchange_strong(expected, State::open, std::memory_order_release)) return;
    const Lock lock(*this);
    is_taken_ = false;
  }

  void enqueue(std::unique_ptr<Step> step) {
    const Lock lock(*this);
    push(std::move(step));
  }

  /// Enters if there is a queue that may run now, and returns its length. `newcomer` joins it
  /// first. With none, this is the call that `post_drain` asked for.
  /// `may_be_in_call`: this thread may be in the middle of the call that took its lease.
  std::size_t enter_for_queue(std::unique_ptr<Step> newcomer, bool may_be_in_call) {
    const Lock lock(*this);
    newcomer ? push(std::move(newcomer)) : void(is_drain_posted_ = false);
    if (is_taken_ || length_ == 0) return 0;
    if (is_lessee() ? may_be_in_call : !can_evict_lessee()) return 0;
    if (!is_lessee() || calls_ == 0) cancel_lease();
    take();
    return length_;
  }

  std::unique_ptr<Step> dequeue() noexcept {
    const std::lock_guard lock(mutex_);
    if (length_ != 0) --length_;
    return std::unique_ptr<Step>(queue_.pop_front());
  }

  /// Waits for whoever is inside, and heeds neither leases nor the queue.
  void force_entry() noexcept {
    for (;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
      const Lock lock(*this);
      if (is_taken_) continue;
      cancel_lease();
      return take();
    }
  }

  bool is_lessee() const noexcept {
    return lessee_.load(std::memory_order_relaxed) == this_thread_id();
  }

  /// For a thread that is in none of the context's handlers.
  bool lease_while_idle() noexcept {
    if (is_lessee()) return true;
    const Lock lock(*this);
    if (is_taken_ || (calls_ != 0 && !lessee_life_.expired())) return false;
    begin_lease();
    return true;
  }

  /// For a thread in one of the context's handlers.
  bool lease_for_handler() noexcept {
    const Lock lock(*this);
    if (is_taken_ || !(is_lessee() || can_evict_lessee())) return false;
    if (!is_lessee()) begin_lease();
    // This call may be in a later handler than the last, and a second thread may end that one's
    // lease meanwhile. So each call has its own, up to a number that bounds the memory.
    if (calls_ < (is_behind_strand_ ? 1 : max_calls)) {
      ++calls_;
      defer_end_of_lease(serial_);
    }
    return true;
  }

  void end_lease(std::uint64_t serial) noexcept {
    const Lock lock(*this);
    if (serial == serial_ && --calls_ == 0) cancel_lease();
  }

  void revoke_lease() noexcept {
    const Lock lock(*this);
    cancel_lease();
  }

 private:
  enum class State : std::uint8_t {
    open,
    taken,
    /// The fields under the mutex tell.
    guarded,
  };

  static constexpr std::size_t max_calls = 256;

  /// Holds the mutex, and keeps others off the short way in and out.
  class Lock : detail::Pinned {
   public:
    explicit Lock(Gate& gate) noexcept : gate_(gate), lock_(gate.mutex_) {
      if (gate.state_.exchange(State::guarded) == State::taken) gate.is_taken_ = true;
    }
    ~Lock() { gate_.settle(); }

   private:
    Gate& gate_;
    std::lock_guard<std::mutex> lock_;
  };

  /// Whoever is inside, and the end of a handler's lease, will come here again.
  void settle() noexcept {
    if (is_taken_ || calls_ != 0) return;
    if (length_ != 0) {
      if (!std::exchange(is_drain_posted_, true)) post_drain();
    } else if (lessee_.load() == nullptr) {
      state_ = State::open;
    }
  }

  void take() noexcept {
    is_taken_ = true;
    inside_ = this_thread_id();
  }

  void push(std::unique_ptr<Step> step) noexcept {
    queue_.push_back(*step.release());
    ++length_;
  }

  /// Asked by another thread, in a handler. In a stopped context that is a straggler.
  bool can_evict_lessee() const noexcept {
    if (lessee_life_.expired()) return true;
    return calls_ == 0 ? !is_stopped() : is_behind_strand_;
  }

  void begin_lease() {
    cancel_lease();
    lessee_ = this_thread_id();
    lessee_life_ = detail::life_of_this_thread();
  }

  void cancel_lease() noexcept {
    lessee_ = nullptr;
    lessee_life_.reset();
    calls_ = 0;
    ++serial_;
  }

  std::atomic<State> state_ = State::open;
  std::atomic<ThreadId> inside_ = nullptr;
  const bool is_behind_strand_;

  std::mutex mutex_;
  bool is_taken_ = false;
  bool is_drain_posted_ = false;
  detail::List<Step> queue_;
  std::size_t length_ = 0;

  std::atomic<ThreadId> lessee_ = nullptr;
  /// A lease ends with its thread, though a stopped context never runs the deferred handler.
  std::weak_ptr<void> lessee_life_;
  /// The calls from handlers whose end is still to come.
  std::size_t calls_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
