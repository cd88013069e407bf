#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/receiving.hpp"
#include "solo/job/stream.hpp"

namespace solo {

template <class T>
class Sender;

/// What `Channel::send` gives: a `Waitable` that ends when the message is within the channel's
/// bound, or the channel is closed. If the sender is cancelled first, the message is withdrawn. It
/// may be dropped, and the message is then sent whatever the bound.
class SOLO_API Sending {
 public:
  static const char* what() noexcept { return "room in a channel"; }
  bool ready(Waker& waker);
  StopResult stop(Waker& waker) noexcept;
  static void take() noexcept {}

 private:
  friend struct detail::Access;
  explicit Sending(detail::Ref<detail::Envelope> message) noexcept : message_(std::move(message)) {}

  detail::HandleRef<detail::Envelope> message_;
};

/// A queue of messages. It gives up a message only when it delivers it, so a cancelled reader loses
/// none, and each goes to one reader. Readers and senders that wait are served in order. Copies
/// refer to the same channel, and it closes when the last is gone. It belongs to one loop's thread.
/// Using one that was moved from is a state error.
template <class T>
class Channel {
 public:
  /// A channel with no bound.
  Channel() : Channel((std::numeric_limits<std::size_t>::max)()) {}
  /// With a bound, awaiting `send` waits for room. A bound of zero is an argument error.
  explicit Channel(std::size_t capacity) : core_(detail::make_ref<detail::ChannelCore>(capacity)) {
    core_->add_sender();
  }
  Channel(const Channel& other) noexcept : core_(other.core_) {
    if (core_) core_->add_sender();
  }
  Channel(Channel&& other) noexcept = default;
  Channel& operator=(Channel other) noexcept {
    std::swap(core_, other.core_);
    return *this;
  }
  ~Channel() {
    if (core_) core_->remove_sender();
  }

  /// Queues the message within the call, and gives a `Sending`. A state error if the channel is
  /// closed.
  template <std::convertible_to<T> U = T>
  auto send(U&& message) const {
    core().require_open();
    auto letter = detail::make_ref<detail::Letter<T>>(std::in_place, std::forward<U>(message));
    core().push(*letter);
    return detail::Checked<Sending, U>(detail::Access::make<Sending>(std::move(letter)));
  }
  /// Sends the message unless the channel is full or closed, and returns whether it did. If not,
  /// the argument is left alone.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] bool try_send(U&& message) const {
    return core().reserve() && detail::post_reserved<T>(core(), std::forward<U>(message));
  }

  /// Awaiting it gives the next message in a `std::optional`. After the last, it gives an empty one
  /// or throws the error of `fail`.
  Receiving<T> receive() const { return detail::Access::make<Receiving<T>>(&core()); }
  /// As `receive`, without waiting: it is also empty if there is no message but those due to
  /// readers that wait.
  [[nodiscard]] std::optional<T> try_receive() const {
    if (!core().is_readable()) return std::nullopt;
    return detail::take_message<T>(core());
  }
  /// The messages, those sent before now included.
  Stream<T> stream() const { return make_stream<Reader>(receive()); }

  /// Ends the stream after the messages already sent, and releases the senders that wait for room.
  /// Closing again does nothing.
  void close() const { core().close(nullptr); }
  /// As `close`, but the stream ends by throwing `error`.
  template <class E>
  void fail(E error) const {
    core().close(detail::failure_of(std::move(error)).error());
  }

  /// True from `close` or `fail`, though messages may still be unread.
  bool is_closed() const { return core().is_closed(); }
  /// The messages that nobody has read, those past the bound and from other threads included.
  std::size_t size() const { return core().size(); }

  /// A handle through which other threads send. `loop` is the one that reads.
  Sender<T> remote(Loop& loop) const { return detail::Access::make<Sender<T>>(loop, core()); }

 private:
  struct Reader {
    explicit Reader(Receiving<T> wait) noexcept : receiving(std::move(wait)) {}
    Receiving<T> next() const noexcept { return receiving; }
    Receiving<T> receiving;
  };

  detail::ChannelCore& core() const {
    if (!core_) detail::throw_state_error("this Channel was moved from");
    return *core_;
  }

  detail::Ref<detail::ChannelCore> core_;
};

}  // namespace solo
