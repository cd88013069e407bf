#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <limits>
#include <type_traits>
#include <utility>

#include "solo/job/detail/channel_core.hpp"
#include "solo/job/stream.hpp"

namespace solo {

template <class T>
class Sender;

/// What `Channel::send` gives. Awaiting it waits until the message is within the channel's bound,
/// and withdraws the message if the sender is cancelled first. It may be dropped.
class Sending {
 public:
  using wait_type = detail::SendWait;

 private:
  friend struct detail::Access;
  explicit Sending(detail::Ref<detail::Envelope> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Envelope> core_;
};

/// A queue of messages. It gives up a message only when it delivers it, so a cancelled reader loses
/// none, and each goes to one reader. Copies refer to the same channel, and it closes when the last
/// is gone. It belongs to one loop's thread.
template <class T>
class Channel {
 public:
  Channel() : Channel(std::numeric_limits<std::size_t>::max()) {}
  /// With a bound, awaiting `send` waits for room. A bound of zero is an argument error.
  explicit Channel(std::size_t capacity) : core_(detail::make_ref<detail::ChannelCore>(capacity)) {
    core_->add_sender();
  }
  Channel(const Channel& other) noexcept : core_(other.core_) { core_->add_sender(); }
  Channel& operator=(Channel other) noexcept {
    std::swap(core_, other.core_);
    return *this;
  }
  ~Channel() { core_->remove_sender(); }

  /// Queues the message within the call. A state error if the channel is closed.
  template <std::convertible_to<T> U = T>
  detail::Checked<Sending, U> send(U&& message) const {
    auto letter = detail::make_ref<detail::Letter<T>>(std::in_place, std::forward<U>(message));
    core_->push(*letter);
    return detail::Access::make<Sending>(std::move(letter));
  }
  /// Sends the message unless the channel is full or closed, and returns whether it did.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] bool try_send(U&& message) const {
    if (is_closed() || core_->is_full()) return false;
    send(std::forward<U>(message));
    return true;
  }

  /// Ends the stream after the messages already sent. Closing again does nothing.
  void close() const { core_->close(nullptr); }
  /// The same, but the stream ends by throwing `error`.
  template <class E>
  void fail(E error) const {
    core_->close(detail::failure_of(std::move(error)).error());
  }

  bool is_closed() const {
    core_->require_own_thread();
    return core_->is_closed();
  }
  /// The messages within the bound that nobody has read.
  std::size_t size() const {
    core_->require_own_thread();
    return core_->size();
  }

  /// A handle through which other threads send. `loop` is the one that reads.
  Sender<T> remote(Loop& loop) const { return detail::Access::make<Sender<T>>(loop, *core_); }

  /// The messages, those sent before now included.
  Stream<T> stream() const { return Stream<T>(detail::make_ref<detail::ChannelSource<T>>(core_)); }

 private:
  friend struct detail::Access;

  detail::Ref<detail::ChannelCore> core_;
};

}  // namespace solo
