#pragma once

#include <ostream>
#include <string>
#include <utility>

#include "solo/controller/detail/kept_states.hpp"
#include "solo/controller/detail/state_cell.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/loop/detail/platform.hpp"

namespace solo {

/// A state as it was at one moment. It stays valid and unchanged across later writes, and past the
/// controller's end. Taking or copying one never copies the state, and it may go to any thread.
template <class T>
class Snapshot {
 public:
  // There is no move, so that none is ever empty.
  Snapshot(const Snapshot&) = default;
  Snapshot& operator=(const Snapshot&) = default;

  /// The state, which lasts as long as any snapshot of it.
  const T& operator*() const& noexcept { return *value_; }
  const T* operator->() const& noexcept { return value_; }

  /// What is reached through a temporary, as in `for (auto& row : ctx.state()->rows)`, outlives it:
  /// until the same call passes that place again, or the job ends. Outside a job it lasts until the
  /// controller is deleted or the thread ends.
  SOLO_ALWAYS_INLINE const T& operator*() const&& {
    detail::keep_state(*core_, SOLO_RETURN_ADDRESS());
    return *value_;
  }
  SOLO_ALWAYS_INLINE const T* operator->() const&& {
    detail::keep_state(*core_, SOLO_RETURN_ADDRESS());
    return value_;
  }

  /// By the state's `<<`, or else by the name of its type or alternative.
  friend std::string to_string(const Snapshot& state) { return detail::to_text(*state); }
  friend std::ostream& operator<<(std::ostream& out, const Snapshot& state) {
    return out << to_string(state);
  }

 private:
  friend struct detail::Access;
  Snapshot(const detail::StateCell& cell, const T& value) noexcept : core_(cell), value_(&value) {}

  detail::Ref<const detail::StateCell> core_;
  const T* value_;
};

namespace detail {

template <class S>
Snapshot<S> snapshot_of(const StateCell& cell) noexcept {
  return Access::make<Snapshot<S>>(cell, value_in<S>(cell));
}

}  // namespace detail
}  // namespace solo
