#pragma once

#include <utility>
#include <vector>

#include "solo/controller/owned.hpp"

namespace solo::testing {

/// Keeps a copy of each state that a controller writes. It may outlive the controller.
template <class S>
class StateRecorder : detail::Pinned {
  static_assert(detail::Copyable<S>,
                "a StateRecorder copies states: for one that cannot be copied, subscribe and keep "
                "the parts that the test needs");

 public:
  /// Subscribes until it is destroyed, or the controller has closed.
  explicit StateRecorder(const Controller<S>& controller, StartWith start = StartWith::next_change)
      : subscription_(controller.subscribe([this](const S& state) { states_.push_back(state); })) {
    if (start == StartWith::current_state) states_.push_back(*controller.current_state());
  }

  /// The states so far, oldest first.
  const std::vector<S>& states() const noexcept { return states_; }
  /// Gives the states so far, and forgets them.
  std::vector<S> take() noexcept { return std::exchange(states_, {}); }

 private:
  std::vector<S> states_;
  Subscription subscription_;
};

}  // namespace solo::testing
