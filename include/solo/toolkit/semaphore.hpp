#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/wait_queue.hpp"

namespace solo {

/// One of a semaphore's permits, or none. It goes back when it is destroyed, which must be on the
/// loop's thread. It may outlive the semaphore and the loop.
class [[nodiscard]] Permit {
 public:
  Permit() = default;
  Permit(Permit&& other) noexcept = default;
  Permit& operator=(Permit other) noexcept {
    queue_.swap(other.queue_);
    return *this;
  }
  ~Permit() { release(); }

  /// Gives it back now. Doing so again does nothing.
  void release() {
    if (!queue_) return;
    queue_->set_available(queue_->available() + 1);
    queue_.reset();
  }
  explicit operator bool() const noexcept { return static_cast<bool>(queue_); }

 private:
  friend class Semaphore;
  explicit Permit(std::shared_ptr<WaitQueue> queue) noexcept : queue_(std::move(queue)) {}

  std::shared_ptr<WaitQueue> queue_;
};

/// Lets a number of jobs hold a permit at once, in the order in which they asked. Copies refer to
/// the same semaphore, which belongs to one loop's thread. Using one that was moved from is a state
/// error.
class SOLO_API Semaphore {
 public:
  /// What `acquire` gives: a `Waitable`.
  class [[nodiscard]] Acquiring {
   public:
    static const char* what() noexcept { return "a semaphore's permit"; }
    bool ready(Waker& waker) { return usable(queue_).admits(place_, waker); }
    Permit take() {
      queue_->use_up(place_);
      return Permit(std::move(queue_));
    }

   private:
    friend class Semaphore;
    explicit Acquiring(std::shared_ptr<WaitQueue> queue) noexcept : queue_(std::move(queue)) {}

    std::shared_ptr<WaitQueue> queue_;
    WaitQueue::Place place_;
  };

  /// Fewer than one permit is an argument error.
  template <std::integral N>
  explicit Semaphore(N permits)
      : queue_(make_queue(permits < 1 ? 0 : static_cast<std::size_t>(permits))) {}

  /// Awaiting it gives a `Permit`. A job that is cancelled first takes none.
  Acquiring acquire() const { return Acquiring(queue_); }
  /// A permit, unless there is none but those due to jobs that wait.
  [[nodiscard]] std::optional<Permit> try_acquire() const;
  /// How many times `try_acquire` would succeed.
  std::size_t available() const { return usable(queue_).spare(); }

 private:
  static std::shared_ptr<WaitQueue> make_queue(std::size_t permits);
  static WaitQueue& usable(const std::shared_ptr<WaitQueue>& queue);

  std::shared_ptr<WaitQueue> queue_;
};

}  // namespace solo
