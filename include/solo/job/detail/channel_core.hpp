#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <utility>

#include "solo/job/stream.hpp"

namespace solo::detail {

class SendWait;

/// One message. Past the channel's bound it waits outside, where its sender can take it back.
struct Envelope : Counted, ListLink<Envelope> {
  SendWait* sender = nullptr;
  bool is_admitted = false;
};

template <class T>
struct Letter : Envelope {
  template <class U>
  Letter(std::in_place_t /*tag*/, U&& message) : value(std::forward<U>(message)) {}
  T value;
};

/// A sender on another thread. It keeps the channel open, but not alive.
class Feeder : public StackLink<Feeder> {
 public:
  /// The channel is closed or gone, and has let go of this.
  virtual void on_channel_closed() noexcept = 0;

 protected:
  ~Feeder() = default;
};

/// A channel without the type of its messages.
class ChannelCore final : public Counted {
 public:
  struct Arrival;

  explicit ChannelCore(std::size_t capacity);
  ~ChannelCore() override;

  /// Throws if the channel is closed.
  void push(Envelope& message);
  /// The oldest message, or null. At the end it throws the channel's error, if there is one.
  Ref<Envelope> pop();
  void close(std::exception_ptr error);
  /// Counts the handles that can send. When the last has gone, the channel is closed.
  void add_sender() noexcept { ++senders_; }
  void remove_sender() noexcept;
  void add_feeder(Feeder& feeder, LoopCore& home) noexcept;
  void remove_feeder(Feeder& feeder) noexcept;

  /// Throws if a reader is known and this is not its thread.
  void require_own_thread() const {
    if (loop) loop->require_own_thread();
  }
  bool is_closed() const noexcept { return is_closed_; }
  bool is_full() const noexcept { return size_ >= capacity_; }
  bool is_readable() const noexcept { return !admitted_.empty() || is_closed_; }
  std::size_t size() const noexcept { return size_; }
  std::size_t capacity() const noexcept { return capacity_; }

  class ReadWait final : public Wait, public ListLink<ReadWait> {
   public:
    explicit ReadWait(const Arrival& arrival) noexcept;

    bool start() noexcept;
    static void result() noexcept {}

    const char* what() const noexcept override { return "a channel's next message"; }
    void interrupt() noexcept override;
    void forgo() noexcept override { channel_.wake_readers(); }

   private:
    ChannelCore& channel_;
  };
  /// Awaits a message or the end, and takes nothing.
  struct Arrival {
    using wait_type = ReadWait;
    ChannelCore* channel;
  };

  /// The loop of its readers, once there has been one.
  Ref<LoopCore> loop;

 private:
  void admit(Envelope& message) noexcept;
  void wake_readers() noexcept;
  void dismiss_feeders() noexcept;
  /// The loop keeps running while a reader waits for what a feeder may send.
  void review_expecting() noexcept;

  List<Envelope> admitted_;
  List<Envelope> outside_;
  List<ReadWait> readers_;
  Stack<Feeder> feeders_;
  std::size_t size_ = 0;
  std::size_t capacity_;
  std::size_t senders_ = 0;
  std::exception_ptr error_;
  bool is_closed_ = false;
  bool is_expecting_ = false;
};

template <class T>
class ChannelSource final : public Source<T> {
 public:
  explicit ChannelSource(Ref<ChannelCore> channel) noexcept : channel_(std::move(channel)) {}

  void subscribe(LoopCore& loop) override {
    channel_->require_own_thread();
    channel_->loop = Ref<LoopCore>(loop);
  }
  Task<std::optional<T>> next() override {
    while (!channel_->is_readable()) co_await ChannelCore::Arrival{channel_.get()};
    const Ref<Envelope> message = channel_->pop();
    if (!message) co_return std::nullopt;
    co_return std::optional<T>(std::in_place, std::move(static_cast<Letter<T>&>(*message).value));
  }

 private:
  Ref<ChannelCore> channel_;
};

/// Waits until a message is within the bound. If the sender is cancelled first, it is withdrawn.
class SendWait final : public Wait {
 public:
  template <class Sending>
  explicit SendWait(const Sending& sending) noexcept : message_(Access::core(sending)) {}

  bool start();
  static void result() noexcept {}

  const char* what() const noexcept override { return "room in a channel"; }
  void interrupt() noexcept override;
  void forgo() noexcept override;

 private:
  Ref<Envelope> message_;
};

}  // namespace solo::detail
