#pragma once

#include <atomic>

#include "solo/export.hpp"
#include "solo/loop/detail/loop_core.hpp"

namespace solo::detail {

/// An object that any thread may own, with a part that only its loop may touch. The loop lets go
/// of that part when the last owner has gone, or when it is itself destroyed.
class SOLO_API Anchor : public SharedCounted, Resident, Message {
 public:
  /// On the loop's thread, once, after construction.
  void moor() noexcept;
  const Ref<LoopCore>& loop() const noexcept { return loop_; }

 protected:
  explicit Anchor(LoopCore& loop) noexcept : loop_(loop) {}
  /// On the loop's thread, once.
  virtual void let_go() noexcept = 0;
  /// Whether the last owner has gone, which it may not have when the loop is destroyed.
  bool is_dropped() const noexcept { return is_dropped_.load(std::memory_order_acquire); }

 private:
  /// The object lasts until the loop has read every message that was sent before this.
  void destroy() const noexcept final;
  void evict() noexcept final { let_go(); }
  void deliver() noexcept final;
  void discard() noexcept final;

  Ref<LoopCore> loop_;
  mutable std::atomic<bool> is_dropped_ = false;
};

template <class A, class... Args>
Ref<A> make_anchor(LoopCore& loop, Args&&... args) {
  loop.require_own_thread();
  Ref<A> anchor = make_ref<A>(loop, std::forward<Args>(args)...);
  anchor->moor();
  return anchor;
}

}  // namespace solo::detail
