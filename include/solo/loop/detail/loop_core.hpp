#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "solo/loop/callback.hpp"
#include "solo/loop/detail/heap.hpp"
#include "solo/loop/detail/list.hpp"
#include "solo/loop/failed.hpp"
#include "solo/loop/time.hpp"

namespace solo {

class AnyJob;
class Loop;
class Observer;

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
class Fiber;
class LoopCore;
class Probe;

struct ThreadState {
  /// The loop that is running a batch on this thread.
  LoopCore* loop = nullptr;
  /// The innermost fiber whose code is running.
  Fiber* fiber = nullptr;
  /// How many tasks are running inside the `co_await` that started them.
  std::uint32_t nested_tasks = 0;
};

/// Its address also serves as the thread's identity.
extern constinit thread_local ThreadState this_thread;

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
  Callback<void(const AnyJob&, const Failed&)> unanswered;
  Callback<bool(const Failed&)> is_cancellation_error;
  Callback<void(std::string_view)> debug;
  std::shared_ptr<Observer> observer;
  Callback<void(Callback<void()>)> blocking_pool;
};

/// The last stop of errors when there is no handler. From any thread.
void print_uncaught(const Failed& failure) noexcept;

/// Why a loop should stay awake.
enum class Expecting : std::uint8_t {
  /// An event that may never come.
  event,
  /// The end of work on another thread. Virtual time stands still for it.
  thread,
};

/// The queue, timers and inbox of a `Loop`. It outlives the loop for as long as handles refer to
/// it. Other threads may hold a `Ref` to it, and use only the members that say so.
class LoopCore final : public SharedCounted {
 public:
  /// With no host the core is born shut down, and stands in until a job is given a loop.
  static Ref<LoopCore> make(Loop* host);

  /// Runs `work` on a later turn, unless it is already waiting for one.
  void post(Work& work) noexcept {
    if (SOLO_RARELY(work.is_linked())) return;
    ready_.push_back(work);
    signal();
  }
  bool has_ready_work() const noexcept { return !ready_.empty(); }
  /// Whether `work` is having its turn, with two more left in the batch. As its turn ends, it may
  /// then do in place what the next turns would do, if it counts them.
  bool can_save_turns(const Work& work) const noexcept {
    return !SOLO_RARELY(running_ != &work) && !SOLO_RARELY(turns_left_ < 2) &&
           !SOLO_RARELY(probe != nullptr);
  }
  void count_turns(int saved) noexcept { turns_left_ -= saved; }
  bool is_only_ready(const Work& work) const noexcept { return ready_.holds_only(work); }
  /// One more than the batches that are running inside each other.
  std::uint32_t batch_level() const noexcept { return batches_running_ + 1; }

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
  void begin_expecting(Expecting what) noexcept;
  void end_expecting(Expecting what) noexcept;
  std::size_t expected_threads() const noexcept { return expected_threads_; }

  Backlog run_batch() noexcept;
  Backlog backlog() const noexcept;

  /// From any thread.
  bool is_own_thread() const noexcept {
    return owner_.load(std::memory_order_relaxed) == &this_thread || host_runs_here();
  }
  SOLO_INLINE void require_own_thread() const {
    if (owner_.load(std::memory_order_relaxed) != &this_thread) [[unlikely]] {
      require_host_thread();
    }
  }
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
    if (shut_down_) [[unlikely]] {
      flush();
    }
  }
  /// Null after the shutdown.
  Loop* host() const noexcept { return host_; }

  void report_uncaught(const Failed& failure) const noexcept;

  /// Whether there is a debug sink or a probe.
  bool is_watched() const noexcept { return SOLO_RARELY(is_watched_); }
  /// Whether it is shut down or has a probe.
  bool reviews_waits() const noexcept { return SOLO_RARELY(reviews_waits_); }
  /// Brings those two up to date.
  void review_watchers() noexcept {
    is_watched_ = settings.debug || probe != nullptr;
    reviews_waits_ = shut_down_ || probe != nullptr;
  }

  /// Off the cache line of the count, which other threads write.
  alignas(64) LoopSettings settings;
  /// The job layer's home for jobs without a controller, made on first use.
  Resident* plain_scope = nullptr;
  /// The newest of a chain.
  Probe* probe = nullptr;
  Conductor* conductor = nullptr;
  std::uint32_t last_job_id = 0;
  /// The state behind `Waker::pick`. It is the loop's, so that runs repeat.
  std::uint64_t last_pick = 0;
  /// How many jobs are running inside the call that started them.
  std::uint32_t nested_starts = 0;
  /// The host has yet to show which thread will run the loop. Any thread may read it.
  std::atomic<bool> is_changing_hands = false;

 private:
  friend class Conductor;

  void signal() noexcept {
    if (!signalled_) [[unlikely]] {
      wake_host();
    }
  }
  [[gnu::noinline]] void wake_host() noexcept;
  bool host_runs_here() const noexcept;
  void require_host_thread() const;
  void end_winding_up() noexcept;
  [[gnu::noinline]] void flush() noexcept;
  void run_ready(int& budget) noexcept;
  void run_timers(int& budget) noexcept;
  void read_inbox(int& budget) noexcept;
  void take_inbox(Message* replacement) noexcept;

  List<Work> ready_;
  /// Whose turn it is, and how many more the batch has.
  const Work* running_ = nullptr;
  int turns_left_ = 0;
  std::atomic<const ThreadState*> owner_ = &this_thread;
  /// The host knows that it must look at the loop again.
  bool signalled_ = false;
  bool shut_down_ = false;
  bool flushing_ = false;
  bool is_watched_ = false;
  bool reviews_waits_ = false;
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
};

}  // namespace detail
}  // namespace solo
