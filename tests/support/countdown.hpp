#pragma once

#include <condition_variable>
#include <mutex>

namespace support {

/// Stands in for `std::latch` and `std::binary_semaphore`, which lose wake-ups in MinGW's g++ 12.
class Countdown {
 public:
  explicit Countdown(int count) : left_(count) {}

  void arrive() {
    const std::lock_guard lock(mutex_);
    if (--left_ == 0) reached_.notify_all();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    reached_.wait(lock, [this] { return left_ <= 0; });
  }
  /// Waits, and then needs one more arrival for the next wait.
  void take() {
    wait();
    const std::lock_guard lock(mutex_);
    ++left_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable reached_;
  int left_;
};

}  // namespace support
