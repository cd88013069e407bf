#pragma once

#include <utility>
#include <vector>

#include "solo/controller/subscription.hpp"

namespace solo {

/// Subscriptions that end together: when it is cancelled or destroyed.
class SubscriptionSet {
 public:
  /// Keeps the subscription. Once the set is cancelled, this cancels the newcomer at once.
  void add(Subscription member) {
    if (!is_cancelled_) members_.push_back(std::move(member));
  }
  /// Cancels every member, for good.
  void cancel() noexcept {
    is_cancelled_ = true;
    std::exchange(members_, {}).clear();
  }

 private:
  std::vector<Subscription> members_;
  bool is_cancelled_ = false;
};

}  // namespace solo
