#include "solo/job/detail/beacon.hpp"

#include <memory>

#include "loop/blocking.hpp"

namespace solo::detail {

void Beacon::light() noexcept {
  if ((flags_.fetch_or(lit, std::memory_order_acq_rel) & watched) == 0) return;
  const std::lock_guard lock(mutex_);
  while (Watcher* watcher = watchers_.pop_front()) watcher->on_lit();
}

bool Beacon::watch(Watcher& watcher) noexcept {
  const std::lock_guard lock(mutex_);
  if ((flags_.fetch_or(watched, std::memory_order_acq_rel) & lit) != 0) return false;
  watchers_.push_back(watcher);
  return true;
}

bool Beacon::unwatch(Watcher& watcher) noexcept {
  const std::lock_guard lock(mutex_);
  if (!watcher.is_linked()) return false;
  watcher.unlink();
  return true;
}

bool Beacon::block(const LoopCore* lighter, TimePoint deadline) {
  struct Sleeper final : Watcher, detail::Pinned {
    ~Sleeper() { unlink_if_linked(); }
    void on_lit() noexcept override { condition.notify_one(); }
    std::condition_variable condition;
  };
  if (is_lit()) return true;
  std::unique_lock lock(mutex_);
  Sleeper sleeper;
  flags_.fetch_or(watched, std::memory_order_acq_rel);
  watchers_.push_back(sleeper);
  const auto is_over = [this] { return is_lit(); };
  return lighter != nullptr ? block_on(*lighter, sleeper.condition, lock, deadline, is_over)
                            : block_until(sleeper.condition, lock, deadline, is_over);
}

/// Takes the news to the loop. It outlives a wait that is cut short by the loop's destruction.
class BeaconWait::Courier final : public Watcher, Message, public Pooled {
 public:
  explicit Courier(BeaconWait& owner) noexcept : wait_(owner), loop_(owner.loop()) {}

  void on_lit() noexcept override { loop_->is_own_thread() ? deliver() : travel(); }
  /// The loop may delete it before `send` returns.
  void travel() noexcept { Ref(loop_)->send(*this); }

 private:
  void deliver() noexcept override {
    wait_.end();
    wait_.complete();
    discard();
  }
  void discard() noexcept override { delete this; }

  BeaconWait& wait_;
  Ref<LoopCore> loop_;
};

bool BeaconWait::start() {
  auto courier = std::make_unique<Courier>(*this);
  beacon_.begin(loop());
  const bool is_lit = !beacon_.watch(*courier);
  // The explorer's runs must not differ by whether the other thread was quick.
  if (is_lit && loop().conductor == nullptr) return false;
  courier_ = courier.release();
  loop().begin_expecting(beacon_.expecting());
  if (is_lit) courier_->travel();
  return true;
}

void BeaconWait::result() {
  if (beacon_.error) std::rethrow_exception(std::exchange(beacon_.error, nullptr));
}

void BeaconWait::end() noexcept {
  courier_ = nullptr;
  loop().end_expecting(beacon_.expecting());
}

void BeaconWait::interrupt() noexcept {
  // Being told to stop may light it, and so complete the wait.
  if (!beacon_.abandon() || is_complete() || !beacon_.unwatch(*courier_)) return;
  delete courier_;
  end();
  complete();
}

void BeaconWait::sever() noexcept {
  if (!beacon_.abandon()) beacon_.wait_out();
  if (is_complete()) return;
  // A courier that has left is discarded with the inbox.
  if (beacon_.unwatch(*courier_)) delete courier_;
  end();
}

void BeaconWait::forgo() noexcept {
  if (beacon_.is_lit() && beacon_.error) fiber().cover(std::exchange(beacon_.error, nullptr));
}

}  // namespace solo::detail
