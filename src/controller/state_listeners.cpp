#include "controller/state_listeners.hpp"

#include <utility>

#include "controller/controller_core.hpp"

namespace solo {
namespace detail {

void StateListeners::add(StateListener& listener) noexcept {
  if (is_closed_) return listener.clear();
  listener.retain();
  listener.owner = this;
  listener.since = latest_revision_;
  list_of(listener).push_back(listener);
}

void StateListeners::remove(StateListener& listener) noexcept {
  const auto removed = Ref<StateListener>::adopt(&listener);
  if (next_ == &listener) next_ = list_of(listener).after(listener);
  listener.unlink();
  listener.owner = nullptr;
  if (calling_ != &listener) listener.clear();
}

void StateListeners::drop_all() noexcept {
  is_closed_ = true;
  for (Listeners& list : lists_) {
    while (!list.empty()) remove(*list.front());
  }
}

void StateListeners::call_all(const AnyTransition& change, ControllerCore& controller) noexcept {
  if (calling_ != nullptr) return;
  latest_revision_ = change.revision;
  for (Listeners& list : lists_) {
    for (next_ = list.front(); next_ != nullptr;) {
      const Ref<StateListener> listener(*std::exchange(next_, list.after(*next_)));
      if (listener->since == change.revision) continue;
      if (listener->is_muted.load(std::memory_order_relaxed)) continue;
      calling_ = listener.get();
      try {
        listener->hear(change);
      } catch (...) {
        controller.report_listener_error(std::current_exception());
      }
      calling_ = nullptr;
      if (listener->owner == nullptr) listener->clear();
    }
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
  if (core_) core_->loop->require_own_thread();
  core_ = nullptr;
}

bool Subscription::is_active() const {
  if (!core_) return false;
  core_->loop->require_own_thread();
  return core_->owner != nullptr;
}

}  // namespace solo
