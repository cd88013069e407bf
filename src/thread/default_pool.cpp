#include "thread/default_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace solo::detail {
namespace {

/// Threads start on demand, and end after a rest.
class DefaultPool {
 public:
  void submit(Callback<void()> work) {
    std::unique_lock lock(mutex_);
    if (queue_.size() >= resting_ && threads_ < most_threads_) add_thread();
    queue_.push_back(std::move(work));
    lock.unlock();
    has_work_.notify_one();
  }

 private:
  static constexpr std::chrono::seconds longest_rest{10};

  void add_thread() {
    try {
      std::thread([this] { serve(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      if (threads_ == 0) throw;
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (rest(lock)) {
      Callback<void()> work = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
    }
    --threads_;
  }

  /// Returns whether there is work.
  bool rest(std::unique_lock<std::mutex>& lock) {
    ++resting_;
    const bool found = has_work_.wait_for(lock, longest_rest, [this] { return !queue_.empty(); });
    --resting_;
    return found;
  }

  const std::size_t most_threads_ = std::max(4U, std::thread::hardware_concurrency());
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Callback<void()>> queue_;
  std::size_t threads_ = 0;
  std::size_t resting_ = 0;
};

}  // namespace

void run_on_default_pool(Callback<void()> work) {
  // Never destroyed: loops wait for their own work, and may be statics themselves.
  static auto* const pool = new DefaultPool;
  pool->submit(std::move(work));
}

}  // namespace solo::detail
