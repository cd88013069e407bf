#pragma once

#include <cstddef>
#include <memory>
#include <unordered_map>

#include "solo/controller/detail/state_listener.hpp"
#include "solo/controller/subscription.hpp"
#include "solo/controller/weak_controller.hpp"

namespace solo::detail {

/// Those who hear of a controller's root jobs, by key. As a listener of the controller's state, it
/// only waits to be dropped.
class JobListeners final : public StateListener {
 public:
  JobListeners() noexcept : StateListener(Rank::silent) {}

  /// With no key it hears of all.
  Subscription add(const WeakController& controller, Key key,
                   Callback<void(const AnyJob&)> listener);
  /// It throws what a comparison of keys does.
  void tell(const AnyJob& job);

 private:
  class Audience;

  void hear(const AnyTransition& /*change*/) override {}
  void clear() noexcept override;
  std::shared_ptr<Audience> find(const Key& key) const;

  /// By the hash of the key, so that leaving compares no keys.
  std::unordered_multimap<std::size_t, Audience*> audiences_;
  bool is_closed_ = false;
};

}  // namespace solo::detail
