#include "solo/job/channel.hpp"

#include <utility>

#include "job/mailbox.hpp"

namespace solo {
namespace detail {
namespace {

[[noreturn]] void throw_channel_closed() {
  throw StateError("send was called on a channel that is closed");
}

}  // namespace

ChannelCore::ChannelCore(std::size_t capacity) : mailbox_(make_ref<Mailbox>(capacity)) {
  if (capacity == 0) throw ArgumentError("a channel's bound must be at least 1");
}

ChannelCore::~ChannelCore() {
  while (Feeder* feeder = feeders_.pop()) feeder->on_channel_gone();
  List<Entrant> unread;
  {
    const auto lock = mailbox_->lock();
    mailbox_->abandon(unread);
  }
  while (Entrant* message = unread.pop_front()) static_cast<Envelope*>(message)->release();
}

void ChannelCore::require_open() const {
  if (mailbox_->is_closed()) throw_channel_closed();
}

void ChannelCore::push(Envelope& message) {
  require_own_thread();
  const auto lock = mailbox_->lock();
  if (mailbox_->is_closed()) throw_channel_closed();
  mailbox_->push(message);
  settle();
}

bool ChannelCore::reserve() {
  require_own_thread();
  const auto lock = mailbox_->lock();
  return mailbox_->reserve();
}

void ChannelCore::unreserve() noexcept {
  const auto lock = mailbox_->lock();
  mailbox_->unreserve();
  settle();
}

bool ChannelCore::post(Ref<Envelope> message) noexcept {
  const auto lock = mailbox_->lock();
  const bool is_taken = mailbox_->post(message);
  settle();
  return is_taken;
}

bool ChannelCore::is_readable() {
  require_own_thread();
  if (home_) catch_up();
  return readers_.spare() != 0;
}

Ref<Envelope> ChannelCore::pop() {
  const auto lock = mailbox_->lock();
  Ref<Envelope> message = mailbox_->pop();
  settle();
  return message;
}

void ChannelCore::put_back(Ref<Envelope> message) noexcept {
  const auto lock = mailbox_->lock();
  mailbox_->put_back(std::move(message));
  settle();
}

void ChannelCore::close(std::exception_ptr error) {
  require_own_thread();
  const auto lock = mailbox_->lock();
  mailbox_->close(std::move(error));
  settle();
}

bool ChannelCore::is_closed() const {
  require_own_thread();
  return mailbox_->is_closed();
}

std::size_t ChannelCore::size() const {
  require_own_thread();
  const auto lock = mailbox_->lock();
  return mailbox_->size();
}

void ChannelCore::settle() noexcept { readers_.serve(mailbox_->settle()); }

void ChannelCore::catch_up() noexcept {
  const auto lock = mailbox_->lock();
  settle();
}

void ChannelCore::remove_sender() noexcept {
  if (--senders_ != 0) return;
  const auto lock = mailbox_->lock();
  mailbox_->close(nullptr);
  settle();
}

// Readers keep the loop running only while there is a feeder, so they are asked again when the
// first comes and when the last goes.
Mailbox& ChannelCore::add_feeder(Feeder& feeder, LoopCore& home) noexcept {
  home_ = Ref<LoopCore>(home);
  mailbox_->share();
  add_sender();
  if (feeders_.empty()) readers_.wake_all();
  feeders_.push(feeder);
  return *mailbox_;
}

void ChannelCore::remove_feeder(Feeder& feeder) noexcept {
  feeder.unstack();
  if (feeders_.empty()) readers_.wake_all();
  remove_sender();
}

void ChannelCore::expect_feeders(Waker& reader) {
  require_own_thread();
  catch_up();
  if (!feeders_.empty()) reader.keep_running();
}

bool ChannelCore::Arrival::ready(Waker& waker) {
  require_usable(channel_, "this Receiving was moved from");
  if (channel_->readers_.admits(place_, waker)) return true;
  if (!channel_->home_) return false;
  channel_->expect_feeders(waker);
  return channel_->readers_.admits(place_, waker);
}

}  // namespace detail

bool Sending::ready(Waker& waker) {
  detail::require_usable(message_, "this Sending was moved from");
  if (message_->status == detail::Entrant::Status::admitted) return true;
  const bool is_anothers = message_->sender != nullptr && message_->sender != &waker;
  if (is_anothers || message_->status == detail::Entrant::Status::apart) {
    throw StateError("this send is being awaited already, or was withdrawn");
  }
  message_->sender = &detail::PolledWait::of(waker);
  return false;
}

StopResult Sending::stop(Waker& waker) noexcept {
  if (!message_) return StopResult::stopped;
  if (message_->status == detail::Entrant::Status::admitted) return StopResult::too_late;
  const bool is_anothers = message_->sender != nullptr && message_->sender != &waker;
  if (!is_anothers && message_->status == detail::Entrant::Status::outside) {
    const auto lock = message_->mailbox->lock();
    message_->mailbox->withdraw(*message_);
  }
  return StopResult::stopped;
}

}  // namespace solo
