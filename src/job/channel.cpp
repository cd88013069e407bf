#include <utility>

#include "solo/job/detail/channel_core.hpp"

namespace solo::detail {

ChannelCore::ChannelCore(std::size_t capacity) : capacity_(capacity) {
  if (capacity == 0) throw ArgumentError("a channel's bound must be at least 1");
}

ChannelCore::~ChannelCore() {
  dismiss_feeders();
  while (Envelope* message = admitted_.pop_front()) message->release();
  // Nobody can read these any more, so their senders have nothing to wait for.
  while (Envelope* message = outside_.pop_front()) {
    message->is_admitted = true;
    if (message->sender != nullptr) std::exchange(message->sender, nullptr)->complete();
    message->release();
  }
}

void ChannelCore::push(Envelope& message) {
  require_own_thread();
  if (is_closed_) throw StateError("send was called on a channel that is closed");
  message.retain();
  if (is_full()) return outside_.push_back(message);
  admit(message);
  wake_readers();
}

void ChannelCore::admit(Envelope& message) noexcept {
  admitted_.push_back(message);
  ++size_;
  message.is_admitted = true;
  if (message.sender != nullptr) std::exchange(message.sender, nullptr)->complete();
}

Ref<Envelope> ChannelCore::pop() {
  auto message = Ref<Envelope>::adopt(admitted_.pop_front());
  if (!message) {
    if (error_) std::rethrow_exception(error_);
    return nullptr;
  }
  --size_;
  if (Envelope* next = outside_.pop_front()) admit(*next);
  wake_readers();
  return message;
}

void ChannelCore::close(std::exception_ptr error) {
  require_own_thread();
  if (std::exchange(is_closed_, true)) return;
  error_ = std::move(error);
  dismiss_feeders();
  wake_readers();
}

void ChannelCore::remove_sender() noexcept {
  if (--senders_ != 0 || !feeders_.empty()) return;
  is_closed_ = true;
  wake_readers();
}

void ChannelCore::add_feeder(Feeder& feeder, LoopCore& home) noexcept {
  if (is_closed_) return feeder.on_channel_closed();
  if (!is_expecting_) loop = Ref<LoopCore>(home);
  feeders_.push(feeder);
  review_expecting();
}

void ChannelCore::remove_feeder(Feeder& feeder) noexcept {
  add_sender();
  feeder.unstack();
  review_expecting();
  remove_sender();
}

void ChannelCore::dismiss_feeders() noexcept {
  while (Feeder* feeder = feeders_.pop()) feeder->on_channel_closed();
}

void ChannelCore::review_expecting() noexcept {
  const bool expects = !feeders_.empty() && !readers_.empty();
  if (std::exchange(is_expecting_, expects) == expects) return;
  expects ? loop->begin_expecting(Expecting::event) : loop->end_expecting(Expecting::event);
}

// One reader for a message, who wakes the next if more are left; all of them for the end.
void ChannelCore::wake_readers() noexcept {
  while (is_readable() && !readers_.empty()) {
    readers_.pop_front()->complete();
    if (!is_closed_) break;
  }
  review_expecting();
}

ChannelCore::ReadWait::ReadWait(const Arrival& arrival) noexcept : channel_(*arrival.channel) {}

bool ChannelCore::ReadWait::start() noexcept {
  channel_.readers_.push_back(*this);
  channel_.review_expecting();
  return true;
}

void ChannelCore::ReadWait::interrupt() noexcept {
  unlink();
  channel_.review_expecting();
  complete();
}

bool SendWait::start() {
  if (message_->is_admitted) return false;
  if (message_->sender != nullptr || !message_->is_linked()) {
    throw StateError("this send is being awaited already, or was withdrawn");
  }
  message_->sender = this;
  return true;
}

void SendWait::interrupt() noexcept {
  forgo();
  complete();
}

void SendWait::forgo() noexcept {
  if (message_->is_admitted || !message_->is_linked()) return;
  if (message_->sender != nullptr && message_->sender != this) return;
  message_->sender = nullptr;
  message_->unlink();
  message_->release();
}

}  // namespace solo::detail
