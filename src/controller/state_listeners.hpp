#pragma once

#include <cstdint>

#include "solo/controller/detail/state_listener.hpp"

namespace solo::detail {

class ControllerCore;

/// A controller's listeners, any of which may come or go while they are being called. One pass
/// never begins inside another.
class StateListeners : Pinned {
 public:
  /// Whether there are any but those of streams.
  bool has_callbacks() const noexcept { return callbacks_ != 0; }
  bool has_streams() const noexcept { return streams_ != 0; }
  bool is_closed() const noexcept { return is_closed_; }
  /// After this, the streams hear that many changes without allocating.
  void reserve(std::uint64_t changes);

  /// After `drop_all`, this drops the listener too.
  void add(StateListener& listener) noexcept;
  void remove(StateListener& listener) noexcept;
  void drop_all() noexcept;
  void call_all(const AnyTransition& change, ControllerCore& controller) noexcept;

 private:
  /// The plain ones come first.
  List<StateListener> list_;
  StateListener* last_plain_ = nullptr;
  StateListener* calling_ = nullptr;
  StateListener* next_ = nullptr;
  std::uint64_t latest_revision_ = 0;
  std::uint32_t callbacks_ = 0;
  std::uint32_t streams_ = 0;
  bool is_closed_ = false;
};

}  // namespace solo::detail
