#pragma once

#include <utility>

#include "solo/controller/detail/state_listener.hpp"
#include "solo/export.hpp"

namespace solo {

/// Keeps a listener subscribed until it is cancelled or destroyed. It may outlive the controller.
class [[nodiscard]] SOLO_API Subscription {
 public:
  Subscription() = default;
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription other) noexcept {
    std::swap(core_, other.core_);
    return *this;
  }
  ~Subscription() { cancel(); }

  /// The listener is not called again, even for a change that is being published; one that is
  /// running keeps its captures until it returns. From another thread this does not wait for such
  /// a call. Cancelling twice does nothing.
  void cancel() noexcept {
    if (core_) core_.leak()->cancel();
  }
  /// Leaves the listener subscribed until the controller drops it. A state error if this is
  /// empty, as it is after a move, `cancel` or `detach`.
  void detach();
  /// False if this is empty, and once the controller has dropped the listener.
  bool is_active() const;

 private:
  friend struct detail::Access;
  explicit Subscription(detail::Ref<detail::StateListener> core) noexcept
      : core_(std::move(core)) {}

  detail::Ref<detail::StateListener> core_;
};

}  // namespace solo
