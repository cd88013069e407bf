#include "controller/state_listeners.hpp"

#include <utility>

#include "controller/controller_core.hpp"

namespace solo {
namespace detail {

namespace {

void let_go(StateListener& removed) noexcept {
  removed.clear();
  removed.release();
}

}  // namespace

void StateListeners::add(StateListener& listener) noexcept {
  if (is_closed_) return listener.clear();
  listener.retain();
  listener.owner = this;
  listener.since = latest_revision_;
  if (listener.rank == StateListener::Rank::silent) return list_.push_back(listener);
  ++(listener.rank == StateListener::Rank::stream ? streams_ : callbacks_);
  if (listener.rank != StateListener::Rank::plain) return list_.push_back(listener);
  list_.insert_after(std::exchange(last_plain_, &listener), listener);
}

void StateListeners::remove(StateListener& listener) noexcept {
  if (next_ == &listener) next_ = list_.after(listener);
  if (last_plain_ == &listener) last_plain_ = list_.before(listener);
  if (listener.rank != StateListener::Rank::silent) {
    --(listener.rank == StateListener::Rank::stream ? streams_ : callbacks_);
  }
  listener.unlink();
  listener.owner = nullptr;
  if (calling_ != &listener) let_go(listener);
}

SOLO_NOINLINE void StateListeners::reserve(std::uint64_t changes) {
  for (StateListener* listener = list_.front(); listener != nullptr;
       listener = list_.after(*listener)) {
    listener->reserve(changes);
  }
}

void StateListeners::drop_all() noexcept {
  is_closed_ = true;
  while (!list_.empty()) remove(*list_.front());
}

void StateListeners::call_all(const AnyTransition& change, ControllerCore& controller) noexcept {
  if (calling_ != nullptr) return;
  latest_revision_ = change.revision;
  for (StateListener* listener = list_.front(); listener != nullptr; listener = next_) {
    next_ = list_.after(*listener);
    if (listener->since == change.revision || listener->is_muted.load(std::memory_order_relaxed)) {
      continue;
    }
    calling_ = listener;
    try {
      listener->hear(change);
    } catch (...) {
      controller.report_listener_error(std::current_exception());
    }
    calling_ = nullptr;
    if (listener->owner == nullptr) let_go(*listener);
  }
}

void StateListener::cancel() noexcept {
  if (loop->is_own_thread()) return deliver();
  is_muted = true;
  loop->send(*this);
}

void StateListener::deliver() noexcept {
  if (owner != nullptr) owner->remove(*this);
  release();
}

}  // namespace detail

void Subscription::detach() {
  if (!core_) throw StateError("this Subscription is empty, or was cancelled or moved from");
  core_->loop->require_own_thread();
  core_ = nullptr;
}

bool Subscription::is_active() const {
  if (!core_) return false;
  core_->loop->require_own_thread();
  return core_->owner != nullptr;
}

}  // namespace solo
