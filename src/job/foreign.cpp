#include "solo/job/detail/foreign.hpp"

#include <mutex>

#include "solo/loop/errors.hpp"

namespace solo::detail {
namespace {

/// Relays whose loop was destroyed while an awaitable still held their proxy. Nobody can say
/// whether it will ever be resumed, so they stay here, within reach of a leak checker, until then.
struct Orphanage {
  std::mutex mutex;
  List<Relay> relays;
};

Orphanage& orphanage() {
  static auto* const instance = new Orphanage;
  return *instance;
}

}  // namespace

bool Relay::await_arrival(Wait& wait) noexcept {
  if (stage_.load(std::memory_order_acquire) == Stage::arrived) return false;
  loop_ = Ref<LoopCore>(wait.loop());
  wait_ = &wait;
  Stage expected = Stage::starting;
  if (!stage_.compare_exchange_strong(expected, Stage::awaited)) return false;
  loop_->begin_expecting(Expecting::event);
  return true;
}

void Relay::arrive() noexcept {
  switch (stage_.exchange(Stage::arrived)) {
    case Stage::awaited: {
      const Ref<LoopCore> loop = loop_;
      return loop->is_own_thread() ? deliver() : loop->send(*this);
    }
    case Stage::orphaned: {
      {
        const std::lock_guard lock(orphanage().mutex);
        List<Relay>::remove(*this);
      }
      delete this;
      return;
    }
    default:
      return;
  }
}

void Relay::orphan() noexcept {
  loop_->end_expecting(Expecting::event);
  wait_ = nullptr;
  const std::lock_guard lock(orphanage().mutex);
  Stage expected = Stage::awaited;
  // Otherwise it is on its way to the inbox, and is deleted there.
  if (stage_.compare_exchange_strong(expected, Stage::orphaned))
    orphanage().relays.push_back(*this);
}

void Relay::deliver() noexcept {
  if (wait_ == nullptr) return discard();
  loop_->end_expecting(Expecting::event);
  wait_->complete();
}

void Relay::discard() noexcept { delete this; }

void Relay::rethrow_unless_resumed() const {
  if (error) std::rethrow_exception(error);
  if (!resumed) throw StateError("an awaitable destroyed its waiter in place of resuming it");
}

}  // namespace solo::detail
