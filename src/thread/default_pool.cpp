#include "thread/default_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "loop/blocking.hpp"
#include "platform/system.hpp"

namespace solo::detail {
namespace {

class DefaultPool;
constinit thread_local DefaultPool* pool_of_this_thread = nullptr;

/// Threads start on demand, and end after a rest. Each is running, blocked in solo, or idle.
class DefaultPool {
 public:
  void submit(Callback<void()> work) {
    std::unique_lock lock(mutex_);
    staff(queue_.size() + 1, running_);
    queue_.push_back(std::move(work));
    lock.unlock();
    has_work_.notify_one();
  }

  void begin_blocking() {
    const std::lock_guard lock(mutex_);
    staff(queue_.size(), running_ - 1);
    --running_;
    ++blocked_;
    if (!queue_.empty()) has_work_.notify_one();
  }
  void end_blocking() noexcept {
    const std::lock_guard lock(mutex_);
    --blocked_;
    ++running_;
    ++unblockings_;
  }

 private:
  static constexpr std::chrono::seconds longest_rest{10};
  static constexpr std::chrono::seconds longest_jam{5};

  /// Starts a thread if the idle ones are too few for the work that may begin. When every worker is
  /// blocked, that is one more than the limit, which only looks out for a jam.
  void staff(std::size_t queued, std::size_t running) {
    if (running >= width_ || idle_ >= std::min(queued, width_ - running)) return;
    if (idle_ + running_ + blocked_ > most_pool_workers) return;
    try {
      std::thread([this] { serve(); }).detach();
      ++idle_;
    } catch (const std::system_error&) {
      if (idle_ + running == 0) throw;
    }
  }

  bool may_begin() const noexcept {
    return !queue_.empty() && running_ < width_ && running_ + blocked_ < most_pool_workers;
  }
  bool is_jammed() const noexcept { return !queue_.empty() && blocked_ == most_pool_workers; }

  void serve() {
    pool_of_this_thread = this;
    std::unique_lock lock(mutex_);
    while (rest(lock)) may_begin() ? work_once(lock) : watch_jam(lock);
    --idle_;
  }

  /// Returns whether there is something to do.
  bool rest(std::unique_lock<std::mutex>& lock) {
    return has_work_.wait_for(lock, longest_rest, [this] { return may_begin() || is_jammed(); });
  }

  void work_once(std::unique_lock<std::mutex>& lock) {
    Callback<void()> work = std::move(queue_.front());
    queue_.pop_front();
    --idle_;
    ++running_;
    {
      const Unlocked unlocked(lock);
      std::exchange(work, nullptr)();
    }
    --running_;
    ++idle_;
  }

  void watch_jam(std::unique_lock<std::mutex>& lock) {
    const std::uint64_t before = unblockings_;
    if (has_work_.wait_for(lock, longest_jam, [&] { return unblockings_ != before; })) return;
    std::deque<Callback<void()>> dropped = std::exchange(queue_, {});
    const Unlocked unlocked(lock);
    dropped.clear();
  }

  /// How many may run at once. Those that come out of a block can exceed it for a while.
  const std::size_t width_ = std::max(4U, std::thread::hardware_concurrency());
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Callback<void()>> queue_;
  std::size_t running_ = 0;
  std::size_t blocked_ = 0;
  std::size_t idle_ = 0;
  std::uint64_t unblockings_ = 0;
};

/// Never destroyed: loops wait for their own work, and may be statics themselves.
constinit std::atomic<DefaultPool*> pool_of_process = nullptr;

/// A forked child has none of the threads, and may find the mutex held, so it starts afresh.
void forget_pool_in_children() {
  // This keeps the parent's pool within reach of a leak checker.
  static constinit std::atomic<DefaultPool*> inherited = nullptr;
  around_forks(nullptr, nullptr, [] { inherited = pool_of_process.exchange(nullptr); });
}

DefaultPool& default_pool() {
  DefaultPool* pool = pool_of_process.load(std::memory_order_acquire);
  if (pool != nullptr) return *pool;
  static std::once_flag once;
  std::call_once(once, forget_pool_in_children);
  auto fresh = std::make_unique<DefaultPool>();
  return pool_of_process.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
}

}  // namespace

void run_on_default_pool(Callback<void()> work) { default_pool().submit(std::move(work)); }

void begin_blocking_in_default_pool() {
  if (pool_of_this_thread != nullptr) pool_of_this_thread->begin_blocking();
}

void end_blocking_in_default_pool() noexcept {
  if (pool_of_this_thread != nullptr) pool_of_this_thread->end_blocking();
}

}  // namespace solo::detail
