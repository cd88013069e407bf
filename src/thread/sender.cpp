#include "solo/thread/sender.hpp"

#include "loop/blocking.hpp"

namespace solo::detail {
namespace {

/// Messages gather in an outbox, which the loop empties into the channel.
class ChannelFeed final : public SenderCore, Feeder {
 public:
  ChannelFeed(LoopCore& home, ChannelCore& channel)
      : SenderCore(home), channel_(&channel), capacity_(channel.capacity()) {
    channel.add_feeder(*this, home);
  }

  bool reserve(IfFull if_full) override {
    std::unique_lock lock(mutex_);
    const auto is_decided = [this] { return is_closed_ || unread_ < capacity_; };
    if (if_full == IfFull::block) block_on(*loop(), room_, lock, TimePoint::max(), is_decided);
    if (is_closed_ || unread_ == capacity_) return false;
    ++unread_;
    return true;
  }

  void unreserve() noexcept override {
    const std::lock_guard lock(mutex_);
    if (unread_-- == capacity_) room_.notify_all();
  }

  bool post(Ref<Envelope> message) override {
    std::unique_lock lock(mutex_);
    if (is_closed_) return false;
    outbox_.push_back(*message.leak());
    ring(lock);
    return true;
  }

  void close(std::exception_ptr error) override {
    std::unique_lock lock(mutex_);
    if (std::exchange(is_closed_, true)) return;
    ending_ = std::move(error);
    room_.notify_all();
    ring(lock);
  }

  bool is_closed() const noexcept override {
    const std::lock_guard lock(mutex_);
    return is_closed_;
  }

 private:
  /// It owns a count of the feed while it is on its way.
  struct Bell final : detail::Message {
    explicit Bell(ChannelFeed& owner) noexcept : feed(owner) {}
    void deliver() noexcept override { Ref<ChannelFeed>::adopt(&feed)->empty_outbox(); }
    void discard() noexcept override { deliver(); }
    ChannelFeed& feed;
  };

  void ring(std::unique_lock<std::mutex>& lock) noexcept {
    if (std::exchange(is_ringing_, true)) return;
    lock.unlock();
    retain();
    loop()->send(bell_);
  }

  /// On the loop's thread, or on any once there is no channel.
  void empty_outbox() noexcept {
    List<Envelope> taken;
    std::unique_lock lock(mutex_);
    is_ringing_ = false;
    while (Envelope* message = outbox_.pop_front()) taken.push_back(*message);
    const auto ending = std::exchange(ending_, std::nullopt);
    lock.unlock();

    const Ref<ChannelCore> channel(channel_);
    while (const auto message = Ref<Envelope>::adopt(taken.pop_front())) {
      if (channel && !channel->is_closed()) channel->push(*message);
    }
    if (channel && ending) channel->close(*ending);
  }

  void on_channel_closed() noexcept override {
    channel_ = nullptr;
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    room_.notify_all();
  }

  void let_go() noexcept override {
    if (channel_ == nullptr) return;
    channel_->remove_feeder(*this);
    on_channel_closed();
  }

  ChannelCore* channel_;
  const std::size_t capacity_;
  Bell bell_{*this};

  mutable std::mutex mutex_;
  std::condition_variable room_;
  List<Envelope> outbox_;
  /// Set by `close`, until the loop has taken it.
  std::optional<std::exception_ptr> ending_;
  std::size_t unread_ = 0;
  bool is_closed_ = false;
  bool is_ringing_ = false;
};

}  // namespace

Ref<SenderCore> SenderCore::make(LoopCore& loop, ChannelCore& channel) {
  channel.require_own_thread();
  return make_anchor<ChannelFeed>(loop, channel);
}

}  // namespace solo::detail
