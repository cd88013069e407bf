#include "solo/thread/sender.hpp"

#include <condition_variable>
#include <utility>

#include "job/mailbox.hpp"
#include "loop/blocking.hpp"

namespace solo::detail {
namespace {

/// Works on the channel's mailbox from any thread, and then rings for the loop to catch up.
class ChannelFeed final : public SenderCore, Feeder {
 public:
  ChannelFeed(LoopCore& home, ChannelCore& channel) noexcept
      : SenderCore(home), channel_(&channel), mailbox_(channel.add_feeder(*this, home)) {}

  bool reserve(IfFull if_full) override {
    auto lock = mailbox_->lock();
    if (refuses()) return false;
    return mailbox_->reserve() || (if_full == IfFull::block && block_for_room(lock));
  }

  void unreserve() noexcept override {
    change([this] { mailbox_->unreserve(); });
  }

  bool post(Ref<Envelope> message) noexcept override {
    bool is_taken = false;
    change([&] { is_taken = mailbox_->post(message); });
    return is_taken;
  }

  void close(std::exception_ptr error) override {
    change([&] {
      if (!is_let_go_) mailbox_->close(std::move(error));
    });
  }

  bool is_closed() const noexcept override {
    const auto lock = mailbox_->lock();
    return refuses();
  }

  /// Puts a claim in line unless there is room now, and says whether its wait is over.
  bool pursue(Claim& claim) noexcept {
    const auto lock = mailbox_->lock();
    if (claim.status == Entrant::Status::apart && !refuses()) {
      if (mailbox_->reserve()) {
        claim.status = Entrant::Status::admitted;
      } else {
        mailbox_->line_up(claim);
      }
    }
    return is_decided(claim);
  }

  /// Ends a claim. Returns whether it had room, which is then the caller's to fill or give back.
  bool conclude(Claim& claim) noexcept {
    const auto lock = mailbox_->lock();
    return conclude_locked(claim);
  }

 private:
  /// It owns a count of the feed while it is on its way.
  struct Bell final : detail::Message {
    explicit Bell(ChannelFeed& owner) noexcept : feed(owner) {}
    void deliver() noexcept override { Ref<ChannelFeed>::adopt(&feed)->hear_bell(); }
    void discard() noexcept override { feed.release(); }
    ChannelFeed& feed;
  };

  struct BlockedThread final : Claim {
    void notify() noexcept override { condition.notify_one(); }
    std::condition_variable condition;
  };

  bool refuses() const noexcept { return is_let_go_ || mailbox_->is_closed(); }
  bool is_decided(const Claim& claim) const noexcept {
    return claim.status != Entrant::Status::outside || is_let_go_;
  }

  bool conclude_locked(Claim& claim) noexcept {
    if (claim.status == Entrant::Status::outside) mailbox_->withdraw(claim);
    return std::exchange(claim.status, Entrant::Status::apart) == Entrant::Status::admitted;
  }

  bool block_for_room(std::unique_lock<std::mutex>& lock) {
    BlockedThread claim;
    mailbox_->line_up(claim);
    try {
      block_on(*loop(), claim.condition, lock, TimePoint::max(), [&] { return is_decided(claim); });
    } catch (...) {
      const bool had_room = conclude_locked(claim);
      lock.unlock();
      if (had_room) unreserve();
      throw;
    }
    return conclude_locked(claim);
  }

  template <class F>
  void change(F edit) noexcept {
    {
      const auto lock = mailbox_->lock();
      edit();
      if (std::exchange(is_ringing_, true)) return;
    }
    retain();
    loop()->send(bell_);
  }

  void hear_bell() noexcept {
    {
      const auto lock = mailbox_->lock();
      is_ringing_ = false;
    }
    if (channel_ != nullptr) channel_->catch_up();
  }

  void on_channel_gone() noexcept override { channel_ = nullptr; }

  void let_go() noexcept override {
    {
      const auto lock = mailbox_->lock();
      is_let_go_ = true;
      // Only the loop's end lets go of a sender that is still in use.
      if (loop()->is_shut_down()) mailbox_->notify_claims();
    }
    if (channel_ == nullptr) return;
    const Ref<ChannelCore> channel(std::exchange(channel_, nullptr));
    channel->remove_feeder(*this);
  }

  /// Only for the loop's thread.
  ChannelCore* channel_;
  Ref<Mailbox> mailbox_;
  Bell bell_{*this};
  /// These two are under the mailbox's lock.
  bool is_ringing_ = false;
  bool is_let_go_ = false;
};

}  // namespace

Ref<SenderCore> SenderCore::make(LoopCore& loop, ChannelCore& channel) {
  channel.require_own_thread();
  return make_anchor<ChannelFeed>(loop, channel);
}

RoomWait::~RoomWait() {
  if (SenderCore* const sender = take()) sender->unreserve();
}

bool RoomWait::ready(Waker& waker) {
  if (!sender_) throw StateError("this RemoteSending was moved from");
  if (!has_claimed_) {
    has_room_ = has_room_ || sender_->reserve(SenderCore::IfFull::refuse);
    if (has_room_) return true;
    waker_ = waker.remote();
    has_claimed_ = true;
  }
  return static_cast<ChannelFeed&>(*sender_).pursue(*this);
}

SenderCore* RoomWait::take() noexcept {
  if (std::exchange(has_claimed_, false)) {
    has_room_ = static_cast<ChannelFeed&>(*sender_).conclude(*this);
  }
  return std::exchange(has_room_, false) ? sender_.get() : nullptr;
}

}  // namespace solo::detail
