#pragma once

#include <concepts>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/channel.hpp"
#include "solo/job/detail/body.hpp"
#include "solo/loop/loop.hpp"
#include "solo/thread/detail/anchor.hpp"

namespace solo {
namespace detail {

/// What the copies of a `Sender` share. All calls are from any thread.
class SOLO_API SenderCore : public Anchor {
 public:
  enum class IfFull : bool { refuse, block };

  static Ref<SenderCore> make(LoopCore& loop, ChannelCore& channel);

  /// Takes room for one `post`. Returns false if there is none, or the channel is closed.
  virtual bool reserve(IfFull if_full) = 0;
  virtual void unreserve() noexcept = 0;
  /// Returns false if nobody can read the message any more.
  virtual bool post(Ref<Envelope> message) noexcept = 0;
  virtual void close(std::exception_ptr error) = 0;
  virtual bool is_closed() const noexcept = 0;

 protected:
  using Anchor::Anchor;
};

/// A job's wait for room in a channel of any loop.
class SOLO_API RoomWait final : Claim {
 public:
  explicit RoomWait(SenderCore& sender) noexcept : sender_(sender) {}
  RoomWait(RoomWait&& other) noexcept : sender_(std::move(other.sender_)) {}
  ~RoomWait();

  /// Whether it has room, or never will.
  bool ready(Waker& waker);
  /// The sender, for which that room is now reserved, or null.
  SenderCore* take() noexcept;

 private:
  void notify() noexcept override { waker_.wake(); }

  Ref<SenderCore> sender_;
  RemoteWaker waker_;
  bool has_claimed_ = false;
  bool has_room_ = false;
};

}  // namespace detail

/// What `Sender::async_send` gives: a `Waitable` that owns the message, and sends it in the step in
/// which the body resumes. So one that is cancelled, or is never awaited, sends nothing.
template <class T>
class [[nodiscard]] RemoteSending {
 public:
  static const char* what() noexcept { return "room in a channel"; }
  bool ready(Waker& waker) { return room_.ready(waker); }
  bool take() {
    detail::SenderCore* const sender = room_.take();
    return sender != nullptr && detail::post_reserved<T>(*sender, std::move(message_));
  }

 private:
  friend struct detail::Access;
  template <class U>
  RemoteSending(detail::SenderCore& sender, U&& message)
      : message_(std::forward<U>(message)), room_(sender) {}

  T message_;
  detail::RoomWait room_;
};

/// Feeds a `Channel` from any thread. All of a channel's senders share its bound, and a message
/// that one has accepted is in the channel. A sender may outlive channel and loop. It counts as one
/// of the channel's handles, and while it exists a waiting reader keeps the loop running.
/// `Channel::remote` makes one.
template <class T>
class Sender {
  using IfFull = detail::SenderCore::IfFull;

 public:
  /// An empty handle. Using it is a state error.
  Sender() = default;

  /// Blocks while the channel is full, which on the loop's own thread is a `Deadlock`. In offloaded
  /// work it throws `Cancelled` once the job has stopped. Returns false if the channel is closed or
  /// nobody can read it any more. A job uses `async_send`.
  template <std::convertible_to<T> U = T>
  bool send(U&& message) const {
    return send(std::forward<U>(message), IfFull::block);
  }
  /// Never blocks: it also returns false if the channel is full, and leaves the argument alone.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] bool try_send(U&& message) const {
    return send(std::forward<U>(message), IfFull::refuse);
  }
  /// For a job on any loop: awaiting it waits for room, sends, and gives what `send` returns.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] auto async_send(U&& message) const {
    return detail::Checked<RemoteSending<T>, U>(
        detail::Access::make<RemoteSending<T>>(core(), std::forward<U>(message)));
  }

  /// `close` and `fail` are as the channel's own, after the messages already sent.
  void close() const { core().close(nullptr); }
  template <class E>
  void fail(E error) const {
    core().close(detail::failure_of(std::move(error)).error());
  }
  /// True once any handle has closed the channel, or nobody can read it any more.
  bool is_closed() const { return core().is_closed(); }

 private:
  friend struct detail::Access;
  Sender(Loop& loop, detail::ChannelCore& channel)
      : core_(detail::SenderCore::make(detail::core_of(loop), channel)) {}

  detail::SenderCore& core() const {
    if (!core_) detail::throw_state_error("this Sender is empty, or was moved from");
    return *core_;
  }

  template <class U>
  bool send(U&& message, IfFull if_full) const {
    return core().reserve(if_full) && detail::post_reserved<T>(*core_, std::forward<U>(message));
  }

  detail::Ref<detail::SenderCore> core_;
};

}  // namespace solo
