#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <limits>
#include <mutex>

#include "solo/job/detail/channel_core.hpp"

namespace solo::detail {

/// A channel's messages, bound and end: all that its senders share, whatever their threads.
///
/// Each call is made with `lock()` held. Only the loop's thread admits an envelope, since that
/// wakes a job; so a thread that frees room or closes has the loop call `settle`.
class Mailbox final : public SharedCounted {
 public:
  /// What `settle` gives once every reader can be told of the end.
  static constexpr std::size_t ended = std::numeric_limits<std::size_t>::max();

  explicit Mailbox(std::size_t capacity) noexcept : capacity_(capacity) {}

  /// A channel that no other thread has heard of pays for no mutex.
  std::unique_lock<std::mutex> lock() const {
    return is_shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }
  /// Without the lock, before another thread is given this.
  void share() noexcept {
    if (!is_shared_) is_shared_ = true;
  }

  /// This needs no lock.
  bool is_closed() const noexcept { return is_closed_.load(std::memory_order_acquire); }
  /// The messages on both sides of the bound.
  std::size_t size() const noexcept { return admitted_count_ + outside_count_; }
  /// Closing again does nothing. Room that is reserved already can still be filled.
  void close(std::exception_ptr error) noexcept;

  /// Takes room for one `post`, unless there is none or the channel is closed.
  bool reserve() noexcept;
  void unreserve() noexcept { --reserved_; }
  /// Takes the message, unless nobody can read it any more.
  bool post(Ref<Envelope>& message) noexcept;
  /// Puts a claim in line. Once it is admitted, room is reserved for it; if the channel closes
  /// first, it is apart again.
  void line_up(Claim& claim) noexcept;
  /// Takes a claim out of the line.
  void withdraw(Claim& claim) noexcept;
  void notify_claims() noexcept;

  // On the loop's thread.
  /// Takes a count of the message, which waits outside if there is no room.
  void push(Envelope& message) noexcept;
  /// Takes a message out of the line, and gives back its count.
  Ref<Envelope> withdraw(Envelope& message) noexcept;
  /// Null if there is none. At the end it throws the channel's error, if there is one.
  Ref<Envelope> pop();
  void put_back(Ref<Envelope> message) noexcept;
  /// Admits what there is room for, and gives the number of readers that can be served.
  std::size_t settle() noexcept {
    if (!outside_.empty()) admit_what_fits();
    return is_closed() && reserved_ == 0 ? ended : admitted_count_;
  }
  /// Nobody can read any more. Hands over the messages, to be destroyed without the lock.
  void abandon(List<Entrant>& unread) noexcept;

 private:
  bool has_room() const noexcept { return admitted_count_ + reserved_ < capacity_; }
  void admit(Envelope& message) noexcept;
  void admit_what_fits() noexcept;
  void admit_from_outside(Entrant& entrant) noexcept;

  List<Entrant> admitted_;
  List<Entrant> outside_;
  std::size_t admitted_count_ = 0;
  /// The envelopes among those outside.
  std::size_t outside_count_ = 0;
  std::size_t reserved_ = 0;
  const std::size_t capacity_;
  std::exception_ptr error_;
  std::atomic<bool> is_closed_ = false;
  bool is_abandoned_ = false;
  bool is_shared_ = false;
  mutable std::mutex mutex_;
};

}  // namespace solo::detail
