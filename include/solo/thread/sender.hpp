#pragma once

#include <concepts>

#include "solo/job/channel.hpp"
#include "solo/job/detail/body.hpp"
#include "solo/loop/loop.hpp"
#include "solo/thread/detail/anchor.hpp"

namespace solo {
namespace detail {

/// What the copies of a `Sender` share. All calls are from any thread.
class SenderCore : public Anchor {
 public:
  enum class IfFull : bool { refuse, block };

  static Ref<SenderCore> make(LoopCore& loop, ChannelCore& channel);

  /// Takes a place within the bound. Returns false if there is none, or the channel is closed.
  virtual bool reserve(IfFull if_full) = 0;
  virtual void unreserve() noexcept = 0;
  /// Returns false if the channel has been closed since the place was taken.
  virtual bool post(Ref<Envelope> message) = 0;
  virtual void close(std::exception_ptr error) = 0;
  virtual bool is_closed() const noexcept = 0;

 protected:
  using Anchor::Anchor;
};

/// It holds its place until it has been read.
template <class T>
struct RemoteLetter final : Letter<T> {
  template <class U>
  RemoteLetter(SenderCore& from, U&& message)
      : Letter<T>(std::in_place, std::forward<U>(message)), origin(from) {}
  ~RemoteLetter() override { origin->unreserve(); }

  Ref<SenderCore> origin;
};

}  // namespace detail

/// Feeds a `Channel` from any thread. Its copies share the channel's bound, and may outlive channel
/// and loop. It counts as one of the channel's handles, and while it exists a waiting reader keeps
/// the loop running. `Channel::remote` makes one.
template <class T>
class Sender {
  using IfFull = detail::SenderCore::IfFull;

 public:
  /// An empty handle. Using it is a state error.
  Sender() = default;

  /// Blocks while the channel is full, which on the loop's own thread is a `Deadlock`. Returns
  /// false if the channel is closed or nobody can read it any more.
  template <std::convertible_to<T> U = T>
  bool send(U&& message) const {
    return send(std::forward<U>(message), IfFull::block);
  }
  /// Never blocks: it also returns false if the channel is full.
  template <std::convertible_to<T> U = T>
  [[nodiscard]] bool try_send(U&& message) const {
    return send(std::forward<U>(message), IfFull::refuse);
  }

  /// As the channel's own, after the messages already sent.
  void close() const { core().close(nullptr); }
  template <class E>
  void fail(E error) const {
    core().close(detail::failure_of(std::move(error)).error());
  }
  bool is_closed() const { return core().is_closed(); }

 private:
  friend struct detail::Access;
  Sender(Loop& loop, detail::ChannelCore& channel)
      : core_(detail::SenderCore::make(loop.core(), channel)) {}

  detail::SenderCore& core() const {
    if (!core_) detail::throw_state_error("this Sender is empty, or was moved from");
    return *core_;
  }

  template <class U>
  bool send(U&& message, IfFull if_full) const {
    if (!core().reserve(if_full)) return false;
    detail::Ref<detail::Envelope> letter;
    try {
      letter = detail::make_ref<detail::RemoteLetter<T>>(*core_, std::forward<U>(message));
    } catch (...) {
      core_->unreserve();
      throw;
    }
    return core_->post(std::move(letter));
  }

  detail::Ref<detail::SenderCore> core_;
};

}  // namespace solo
