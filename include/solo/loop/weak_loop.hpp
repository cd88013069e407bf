#pragma once

#include "solo/loop/loop.hpp"

namespace solo {

/// Names a loop without keeping it: for what may outlive one.
class WeakLoop {
 public:
  /// It keeps the loop neither alive nor running.
  explicit WeakLoop(Loop& loop) noexcept : core_(detail::core_of(loop)) {}

  /// Throws `WrongThread` on any other than the loop's thread, as `*` does.
  void require_own_thread() const { core_->require_own_thread(); }
  /// The loop. A state error once that is gone.
  Loop& operator*() const {
    require_own_thread();
    if (core_->host() == nullptr) detail::throw_state_error("the loop has been destroyed");
    return *core_->host();
  }

 private:
  detail::Ref<detail::LoopCore> core_;
};

}  // namespace solo
