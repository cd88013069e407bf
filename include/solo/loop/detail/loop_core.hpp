#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "solo/export.hpp"
#include "solo/loop/callback.hpp"
#include "solo/loop/detail/budget.hpp"
#include "solo/loop/detail/heap.hpp"
#include "solo/loop/detail/list.hpp"
#include "solo/loop/failed.hpp"
#include "solo/loop/time.hpp"

namespace solo {

class Loop;

/// What a loop still has to do after a batch.
struct Backlog {
  /// More work is ready now.
  bool ready = false;
  /// When the earliest timer falls due.
  std::optional<TimePoint> deadline;
  /// Something outside the loop is expected to wake it.
  bool expecting = false;
};

namespace detail {

class Conductor;
class LoopCore;

struct ThreadState {
  /// The loop that is running a batch on this thread.
  LoopCore* loop = nullptr;
};

/// Its address also serves as the thread's identity.
SOLO_DECLARE_PER_THREAD(ThreadState, this_thread);

/// Something to do on a later turn.
class Work : public ListLink<Work> {
 public:
  virtual void run() noexcept = 0;

 protected:
  ~Work() = default;
};

/// Something to do at a time. Its owner disarms it before destroying it.
class Timer : public HeapNode {
 public:
  virtual void expire() noexcept = 0;
  bool is_armed() const noexcept { return is_in_heap(); }
  TimePoint deadline() const noexcept { return TimePoint(Duration(rank)); }

 protected:
  ~Timer() = default;
};

/// Something sent from another thread. Exactly one of its two functions is called.
class Message {
 public:
  /// On the loop's thread.
  virtual void deliver() noexcept = 0;
  /// The loop is gone. On any thread.
  virtual void discard() noexcept = 0;

 protected:
  ~Message() = default;

 private:
  friend class LoopCore;
  Message* next_ = nullptr;
};

/// Something with work in progress that must be wound up when the loop is destroyed.
class Resident : public ListLink<Resident> {
 public:
  /// Called once, already unlinked. What it posts still runs, but nothing can suspend any more.
  virtual void evict() noexcept = 0;

 protected:
  ~Resident() = default;
};

struct LoopSettings {
  Callback<void(const Failed&)> uncaught;
  Callback<void(Callback<void()>)> blocking_pool;
};

/// What the layer above keeps for each loop.
class LoopExtension : Pinned {
 public:
  virtual ~LoopExtension() = default;

  /// Before the first resident is evicted, and after the last work has run.
  virtual void on_shutdown_begin() noexcept = 0;
  virtual void on_shutdown_end() noexcept = 0;
};

/// The last stop of errors when there is no handler. From any thread.
SOLO_API void print_uncaught(const Failed& failure) noexcept;

/// Why a loop should stay awake.
enum class Expecting : std::uint8_t {
  /// An event that may never come.
  event,
  /// The end of work on another thread. Virtual time stands still for it.
  thread,
};

/// The queue, timers and inbox of a `Loop`. It outlives the loop for as long as handles refer to
/// it. Other threads may hold a `Ref` to it, and use only the members that say so.
class SOLO_API LoopCore final : public SharedCounted {
 public:
  /// With no host the core is born shut down, and stands in for a loop that is not known yet.
  static Ref<LoopCore> make(Loop* host);

  /// Runs `work` on a later turn, unless it is already waiting for one.
  SOLO_INLINE void post(Work& work) noexcept {
    if (work.is_linked()) return;
    ready_.push_back(work);
    signal();
  }
  /// Counts something that could have taken a turn of its own against the batch. If this returns
  /// false the batch is over, and it must wait for such a turn. After the shutdown there is none.
  SOLO_INLINE bool take_step() noexcept { return budget_.take_step() || shut_down_; }
  void set_batch_time(Duration limit) noexcept { budget_.set_time(limit); }

  TimePoint now() const noexcept;
  /// Arms the timer, or moves it if it is armed.
  void arm(Timer& timer, Duration delay) noexcept { arm_at(timer, time_after(now(), delay)); }
  void arm_at(Timer& timer, TimePoint deadline) noexcept;
  void disarm(Timer& timer) noexcept {
    timers_.remove(timer);
    signal();
  }

  /// From any thread that holds a `Ref` to this. Messages of one thread arrive in order.
  void send(Message& message) noexcept;
  void begin_expecting(Expecting what) noexcept {
    ++(what == Expecting::thread ? expected_threads_ : expected_events_);
    signal();
  }
  void end_expecting(Expecting what) noexcept {
    --(what == Expecting::thread ? expected_threads_ : expected_events_);
    signal();
  }
  std::size_t expected_threads() const noexcept { return expected_threads_; }

  Backlog run_batch() noexcept;
  Backlog backlog() const noexcept;

  /// From any thread.
  bool is_own_thread() const noexcept {
    return owner_.load(std::memory_order_relaxed) == &this_thread() || host_runs_here();
  }
  SOLO_INLINE void require_own_thread() const {
    if (owner_.load(std::memory_order_relaxed) != &this_thread()) require_host_thread();
  }
  /// Throws if another copy of solo, as a plugin may have, made the loop. From any thread.
  void require_same_copy() const;
  /// Ties the loop to the calling thread, or to none if its host is a strand.
  void bind_to_thread(bool bound) noexcept;

  void add(Resident& resident) noexcept { residents_.push_back(resident); }
  const List<Resident>& residents() const noexcept { return residents_; }
  void shut_down() noexcept;
  /// From any thread, after the shutdown has begun. Delivers a message that needs the loop's
  /// thread, of which there is none any more: here, or on the thread that is doing such work just
  /// now.
  void wind_up(Message& message) noexcept;
  /// True from the start of `shut_down`.
  bool is_shut_down() const noexcept { return shut_down_; }
  /// After the shutdown nobody runs batches, so a call that posts work ends with this.
  void flush_if_shut_down() noexcept {
    if (shut_down_) flush();
  }
  /// Null after the shutdown.
  Loop* host() const noexcept { return host_; }

  void report_uncaught(const Failed& failure) const noexcept;

  /// Off the cache line of the count, which other threads write.
  alignas(64) LoopSettings settings;
  std::unique_ptr<LoopExtension> extension;
  /// The extension wants to hear of each suspension.
  bool reviews_waits = false;
  Conductor* conductor = nullptr;
  /// The state behind `Waker::pick`. It is the loop's, so that runs repeat.
  std::uint64_t last_pick = 0;
  /// The host has yet to show which thread will run the loop. Any thread may read it.
  std::atomic<bool> is_changing_hands = false;

 private:
  friend class Conductor;

  void signal() noexcept {
    if (!signalled_) wake_host();
  }
  void wake_host() noexcept;
  bool host_runs_here() const noexcept;
  void require_host_thread() const;
  void end_winding_up() noexcept;
  void flush() noexcept;
  void run_ready() noexcept;
  void run_timers() noexcept;
  void run_messages() noexcept;
  bool has_messages() const noexcept;
  void list_backlog(Backlog& left) const noexcept;
  void read_inbox() noexcept;
  void take_inbox(Message* replacement) noexcept;

  List<Work> ready_;
  Budget budget_;
  std::atomic<const ThreadState*> owner_ = &this_thread();
  /// The host knows that it must look at the loop again.
  bool signalled_ = false;
  bool shut_down_ = false;
  bool flushing_ = false;
  /// The loop was destroyed by its own work, which is right only if the process is exiting.
  bool was_destroyed_in_batch_ = false;
  std::uint32_t batches_running_ = 0;
  Heap timers_;
  std::uint64_t timers_armed_ = 0;
  std::size_t expected_events_ = 0;
  std::size_t expected_threads_ = 0;
  List<Resident> residents_;
  /// Taken from the inbox and not yet delivered, oldest first.
  Message* unread_ = nullptr;

  /// Written under the mutex, and read under it by other threads.
  Loop* host_ = nullptr;
  /// Under the mutex too: the thread that acts for a loop that is shut down, and what waits for it.
  const ThreadState* executor_ = nullptr;
  Message* for_executor_ = nullptr;
  mutable std::mutex host_mutex_;
  /// Newest first. It has a cache line to itself, since senders write it.
  alignas(64) std::atomic<Message*> inbox_ = nullptr;
  /// What the inbox holds once the loop is gone. Each copy of solo in a program has its own.
  Message* closed_mark_ = nullptr;
};

}  // namespace detail
}  // namespace solo
