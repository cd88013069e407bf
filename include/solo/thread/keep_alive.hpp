#pragma once

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"
#include "solo/thread/detail/anchor.hpp"

namespace solo {

/// Keeps a loop running while it has nothing to do, for calls that other threads may still make.
/// Make it on the loop's thread. Its copies may go to any thread, and may outlive the loop.
class [[nodiscard]] SOLO_API KeepAlive {
 public:
  KeepAlive() = default;
  /// From now on the loop is not idle.
  explicit KeepAlive(Loop& loop);
  /// False if it is empty, was reset or was moved from, and so keeps nothing running.
  explicit operator bool() const noexcept { return static_cast<bool>(core_); }

  /// Once every copy is reset or destroyed, `run` returns when the loop is idle.
  void reset() noexcept { core_ = nullptr; }

 private:
  detail::Ref<detail::Anchor> core_;
};

}  // namespace solo
