#include "job/mailbox.hpp"

#include <cassert>
#include <utility>

namespace solo::detail {

void Mailbox::close(std::exception_ptr error) noexcept {
  if (is_closed()) return;
  is_closed_.store(true, std::memory_order_release);
  error_ = std::move(error);
  for (Entrant* next = outside_.front(); next != nullptr;) {
    Entrant& entrant = *std::exchange(next, outside_.after(*next));
    if (entrant.is_envelope) continue;
    withdraw(static_cast<Claim&>(entrant));
    static_cast<Claim&>(entrant).notify();
  }
}

bool Mailbox::reserve() noexcept {
  if (is_closed() || !has_room() || !outside_.empty()) return false;
  ++reserved_;
  return true;
}

bool Mailbox::post(Ref<Envelope>& message) noexcept {
  assert(reserved_ != 0);
  --reserved_;
  if (is_abandoned_) return false;
  admit(*message.leak());
  return true;
}

void Mailbox::line_up(Claim& claim) noexcept {
  assert(!is_closed() && claim.status == Entrant::Status::apart);
  claim.status = Entrant::Status::outside;
  outside_.push_back(claim);
}

void Mailbox::withdraw(Claim& claim) noexcept {
  assert(claim.status == Entrant::Status::outside);
  claim.status = Entrant::Status::apart;
  claim.unlink();
}

void Mailbox::notify_claims() noexcept {
  for (Entrant* entrant = outside_.front(); entrant != nullptr;
       entrant = outside_.after(*entrant)) {
    if (!entrant->is_envelope) static_cast<Claim*>(entrant)->notify();
  }
}

void Mailbox::push(Envelope& message) noexcept {
  message.retain();
  if (has_room() && outside_.empty()) return admit(message);
  message.status = Entrant::Status::outside;
  message.mailbox = this;
  outside_.push_back(message);
  ++outside_count_;
}

Ref<Envelope> Mailbox::withdraw(Envelope& message) noexcept {
  assert(message.status == Entrant::Status::outside);
  message.status = Entrant::Status::apart;
  message.sender = nullptr;
  message.unlink();
  --outside_count_;
  return Ref<Envelope>::adopt(&message);
}

void Mailbox::admit(Envelope& message) noexcept {
  message.status = Entrant::Status::admitted;
  admitted_.push_back(message);
  ++admitted_count_;
}

void Mailbox::admit_from_outside(Entrant& entrant) noexcept {
  if (!entrant.is_envelope) {
    entrant.status = Entrant::Status::admitted;
    ++reserved_;
    return static_cast<Claim&>(entrant).notify();
  }
  auto& message = static_cast<Envelope&>(entrant);
  --outside_count_;
  admit(message);
  if (message.sender != nullptr) std::exchange(message.sender, nullptr)->post();
}

Ref<Envelope> Mailbox::pop() {
  if (Entrant* const oldest = admitted_.pop_front()) {
    --admitted_count_;
    return Ref<Envelope>::adopt(static_cast<Envelope*>(oldest));
  }
  if (error_) std::rethrow_exception(error_);
  return nullptr;
}

void Mailbox::put_back(Ref<Envelope> message) noexcept {
  admitted_.push_front(*message.leak());
  ++admitted_count_;
}

void Mailbox::admit_what_fits() noexcept {
  // A closed channel has no bound: what it has accepted is read, and nobody waits for room.
  while (!outside_.empty() && (is_closed() || has_room()))
    admit_from_outside(*outside_.pop_front());
}

void Mailbox::abandon(List<Entrant>& unread) noexcept {
  close(nullptr);
  settle();
  is_abandoned_ = true;
  admitted_count_ = 0;
  while (Entrant* message = admitted_.pop_front()) unread.push_back(*message);
}

}  // namespace solo::detail
