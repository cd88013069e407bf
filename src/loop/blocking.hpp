#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>

#include "solo/loop/detail/loop_core.hpp"
#include "solo/loop/time.hpp"

// The one way in which solo blocks a thread.

namespace solo::detail {

class BlockedErrand;

/// Work that a thread does for a job, as the blocking calls inside that work see it.
class Errand {
 public:
  /// The job's loop, which lasts as long as the work.
  virtual LoopCore& home() const noexcept = 0;
  /// Stopped once the job no longer wants the work.
  virtual std::stop_token stop_token() const noexcept = 0;
  /// What a blocking call throws after that.
  virtual std::exception_ptr interruption() = 0;
  /// Tells the thread's pool, which may start another thread meanwhile. The first may throw.
  virtual void begin_blocking() = 0;
  virtual void end_blocking() noexcept = 0;

 protected:
  ~Errand() = default;
  /// Call it once the token has been stopped. A `std::stop_callback` would do the same, but its
  /// destructor can wait for ever in MinGW's g++ 12.
  void wake_if_blocked() noexcept;

 private:
  friend class BlockedErrand;
  void set_blocked(const BlockedErrand* blocked) noexcept {
    const std::lock_guard lock(blocked_mutex_);
    blocked_ = blocked;
  }

  std::mutex blocked_mutex_;
  const BlockedErrand* blocked_ = nullptr;
};

inline constinit thread_local Errand* current_errand = nullptr;

/// While it lasts, an errand counts as blocked, and stopping it notifies the condition. It is made
/// and destroyed with the mutex free.
class BlockedErrand : Pinned {
 public:
  BlockedErrand(Errand& errand, std::condition_variable& condition, std::mutex& mutex)
      : errand_(errand), stop_(errand.stop_token()), condition_(condition), mutex_(mutex) {
    errand.begin_blocking();
    errand.set_blocked(this);
  }
  ~BlockedErrand() {
    errand_.set_blocked(nullptr);
    errand_.end_blocking();
  }

  bool is_stopped() const noexcept { return stop_.stop_requested(); }
  void wake() const noexcept {
    const std::lock_guard lock(mutex_);
    condition_.notify_all();
  }

 private:
  Errand& errand_;
  std::stop_token stop_;
  std::condition_variable& condition_;
  std::mutex& mutex_;
};

inline void Errand::wake_if_blocked() noexcept {
  const std::lock_guard lock(blocked_mutex_);
  if (blocked_ != nullptr) blocked_->wake();
}

/// While it lasts, `count_errands_stuck_on` knows of an errand that waits for its own job's loop.
/// It is made and destroyed with the mutex free.
class WaitOnHome : public ListLink<WaitOnHome>, Pinned {
 public:
  WaitOnHome(LoopCore& home, std::mutex& mutex, Callback<bool()> is_over);
  ~WaitOnHome();

  bool is_stuck_on(const LoopCore& loop) const;

 private:
  const LoopCore& home_;
  std::mutex& mutex_;
  Callback<bool()> is_over_;
};

/// How many of the loop's errands cannot go on until the loop does. The loop is woken when that
/// may have risen. Virtual time must not stand still for them.
std::size_t count_errands_stuck_on(const LoopCore& loop);

/// Frees a held mutex until the end of the block.
class Unlocked : Pinned {
 public:
  explicit Unlocked(std::unique_lock<std::mutex>& lock) : lock_(lock) { lock.unlock(); }
  ~Unlocked() { lock_.lock(); }

 private:
  std::unique_lock<std::mutex>& lock_;
};

/// The system's wait, which heeds nothing else.
template <class F>
bool wait_on(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
             TimePoint deadline, F is_over) {
  while (!is_over()) {
    if (deadline == TimePoint::max()) {
      condition.wait(lock);
      continue;
    }
    const TimePoint now = Clock::now();
    if (now >= deadline) return false;
    // Far deadlines are approached a day at a time, since the system's waits overflow on them.
    condition.wait_until(lock, std::min(deadline, now + std::chrono::hours(24)));
  }
  return true;
}

/// Blocks until `is_over()`, and returns false if the deadline comes first. `lock` is held on the
/// way in and out, and whenever `is_over` is called, which may be on the thread of `awaited`, the
/// loop that is to bring it about, if any.
///
/// In offloaded work it throws `Cancelled` in place of blocking any longer once the job has stopped
/// waiting for that work, and the default pool does not count the thread while it is blocked.
template <class F>
bool block_until(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
                 TimePoint deadline, F is_over, const LoopCore* awaited = nullptr) {
  Errand* const errand = current_errand;
  if (errand == nullptr) return wait_on(condition, lock, deadline, is_over);
  // What was true before the mutex was last freed may be true no longer.
  while (!is_over()) {
    if (Clock::now() >= deadline) return false;
    if (errand->stop_token().stop_requested()) std::rethrow_exception(errand->interruption());
    const Unlocked unlocked(lock);
    const BlockedErrand blocked(*errand, condition, *lock.mutex());
    const auto may_go_on = [&] { return blocked.is_stopped() || is_over(); };
    std::optional<WaitOnHome> on_home;
    if (awaited == &errand->home() && deadline == TimePoint::max()) {
      on_home.emplace(errand->home(), *lock.mutex(), may_go_on);
    }
    std::unique_lock again(*lock.mutex());
    wait_on(condition, again, deadline, may_go_on);
  }
  return true;
}

[[noreturn]] void throw_blocks_own_loop();

/// `block_until`, for what only `loop` can bring about. Where it would block the thread that has to
/// run that loop, it throws `Deadlock`.
template <class F>
bool block_on(const LoopCore& loop, std::condition_variable& condition,
              std::unique_lock<std::mutex>& lock, TimePoint deadline, F is_over) {
  if (is_over()) return true;
  loop.require_same_copy();
  if (loop.is_changing_hands && loop.is_own_thread()) {
    // The thread that is to take the loop over may be starting just now.
    const TimePoint handed_over = Clock::now() + std::chrono::seconds(2);
    if (block_until(condition, lock, std::min(deadline, handed_over), is_over)) return true;
  }
  if (Clock::now() >= deadline) return false;
  if (loop.is_own_thread()) throw_blocks_own_loop();
  return block_until(condition, lock, deadline, is_over, &loop);
}

}  // namespace solo::detail
