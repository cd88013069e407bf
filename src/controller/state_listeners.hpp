#pragma once

#include <array>
#include <cstdint>

#include "solo/controller/detail/state_listener.hpp"

namespace solo::detail {

class ControllerCore;

/// A controller's listeners, any of which may come or go while they are being called. One pass
/// never begins inside another.
class StateListeners : Pinned {
 public:
  /// Whether there are any but those of streams.
  bool has_callbacks() const noexcept { return !lists_[0].empty() || !lists_[1].empty(); }

  /// After `drop_all`, this drops the listener too.
  void add(StateListener& listener) noexcept;
  void remove(StateListener& listener) noexcept;
  void drop_all() noexcept;
  void call_all(const AnyTransition& change, ControllerCore& controller) noexcept;

 private:
  using Listeners = List<StateListener>;

  Listeners& list_of(const StateListener& listener) noexcept {
    return lists_[static_cast<std::size_t>(listener.rank)];
  }

  std::array<Listeners, 3> lists_;
  StateListener* calling_ = nullptr;
  StateListener* next_ = nullptr;
  std::uint64_t latest_revision_ = 0;
  bool is_closed_ = false;
};

}  // namespace solo::detail
