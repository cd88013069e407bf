#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/handle_ref.hpp"
#include "solo/job/stream.hpp"
#include "solo/job/wait_queue.hpp"

namespace solo::detail {

class Mailbox;

/// A message, or a claim to room for one. Past a channel's bound both wait outside, in one line.
struct Entrant : ListLink<Entrant> {
  enum class Status : std::uint8_t { apart, outside, admitted };

  explicit Entrant(bool is_message) noexcept : is_envelope(is_message) {}

  const bool is_envelope;
  Status status = Status::apart;
};

/// One message. Once it is in a channel, only the loop's thread touches it.
struct Envelope : Counted, Entrant {
  Envelope() noexcept : Entrant(true) {}

  /// While it is outside: where, and the wait of its sender if there is one.
  Mailbox* mailbox = nullptr;
  PolledWait* sender = nullptr;
};

template <class T>
struct Letter final : Envelope {
  template <class U>
  Letter(std::in_place_t /*tag*/, U&& message) : value(std::forward<U>(message)) {}
  T value;
};

/// The wait of a `Sender` for room. Its message stays with it until then.
class Claim : public Entrant {
 public:
  Claim() noexcept : Entrant(false) {}
  /// Its wait may be over. On any thread, with the mailbox locked.
  virtual void notify() noexcept = 0;

 protected:
  ~Claim() = default;
};

/// Sends a message for which `door` has reserved room, which goes back if making it throws.
template <class T, class Door, class U>
bool post_reserved(Door& door, U&& message) {
  Ref<Envelope> letter;
  try {
    letter = make_ref<Letter<T>>(std::in_place, std::forward<U>(message));
  } catch (...) {
    door.unreserve();
    throw;
  }
  return door.post(std::move(letter));
}

/// A sender on another thread. It keeps the channel open, but not alive.
class Feeder : public StackLink<Feeder> {
 public:
  virtual void on_channel_gone() noexcept = 0;

 protected:
  ~Feeder() = default;
};

/// The loop's side of a channel, without the type of its messages: its readers and its handles.
class SOLO_API ChannelCore final : public Counted {
 public:
  class Arrival;

  explicit ChannelCore(std::size_t capacity);
  ~ChannelCore() override;

  /// Throws if the channel is closed.
  void require_open() const;
  /// The same. Past the bound, the message waits outside.
  void push(Envelope& message);
  /// Takes room for one `post`. Returns false if there is none, or the channel is closed.
  bool reserve();
  void unreserve() noexcept;
  bool post(Ref<Envelope> message) noexcept;

  /// Whether a message or the end is there, and not due to a reader that waits.
  bool is_readable();
  /// The oldest message, or null. At the end it throws the channel's error, if there is one.
  Ref<Envelope> pop();
  /// Makes a message that could not be delivered the oldest again.
  void put_back(Ref<Envelope> message) noexcept;

  void close(std::exception_ptr error);
  bool is_closed() const;
  std::size_t size() const;

  /// Counts the handles that can send. When the last has gone, the channel is closed.
  void add_sender() noexcept { ++senders_; }
  void remove_sender() noexcept;
  /// Gives the mailbox, which other threads may use from now on.
  Mailbox& add_feeder(Feeder& feeder, LoopCore& home) noexcept;
  void remove_feeder(Feeder& feeder) noexcept;
  /// Acts on what other threads have done to the mailbox.
  void catch_up() noexcept;

  /// Throws if its loop is known and this is not that loop's thread.
  void require_own_thread() const {
    if (home_) home_->require_own_thread();
    readers_.require_own_thread();
  }

 private:
  /// With the mailbox locked: wakes the senders and readers that can go on.
  void settle() noexcept;
  /// For a reader that is about to wait.
  void expect_feeders(Waker& reader);

  Ref<Mailbox> mailbox_;
  WaitQueue readers_;
  Stack<Feeder> feeders_;
  std::size_t senders_ = 0;
  /// The loop that its feeders wake, once there has been one.
  Ref<LoopCore> home_;
};

/// Awaits a message or the end, and takes nothing.
class SOLO_API ChannelCore::Arrival {
 public:
  explicit Arrival(ChannelCore* channel) noexcept : channel_(Ref<ChannelCore>(channel)) {}

  static const char* what() noexcept { return "a channel's next message"; }
  bool ready(Waker& waker);
  static void take() noexcept {}

  ChannelCore& channel() const noexcept { return *channel_; }
  /// In place of `take`, for a reader that is about to `pop`: it leaves the line.
  ChannelCore& enter() {
    channel_->readers_.use_up(place_);
    return *channel_;
  }

 private:
  HandleRef<ChannelCore> channel_;
  WaitQueue::Place place_;
};

/// The oldest message, which is moved once and stays in the channel if that throws.
template <class T>
std::optional<T> take_message(ChannelCore& channel) {
  Ref<Envelope> message = channel.pop();
  if (!message) return std::nullopt;
  try {
    return std::optional<T>(std::in_place, std::move(static_cast<Letter<T>&>(*message).value));
  } catch (...) {
    channel.put_back(std::move(message));
    throw;
  }
}

}  // namespace solo::detail
