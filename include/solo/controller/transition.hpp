#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "solo/controller/detail/state_cell.hpp"
#include "solo/export.hpp"
#include "solo/job/any_job.hpp"
#include "solo/job/detail/copyable.hpp"
#include "solo/loop/detail/rtti.hpp"

namespace solo {

/// One write of the state. It is valid during the call that is given it.
template <class S>
struct Transition {
  /// The state before. If that cannot be copied it is a pointer, and null after an `update`.
  std::conditional_t<detail::Copyable<S>, const S&, const S*> previous;
  /// The state that was written, which a listener may have written over since.
  const S& current;
  /// Counts the controller's writes, from 1.
  std::uint64_t revision;
  /// The writer, which may be a child or the owner of a state handler. Empty if it is external.
  const AnyJob& job;
};

/// A view of some controller's state, valid during the call that is given it.
class SOLO_API AnyState {
 public:
  explicit AnyState(const detail::StateCell& cell) noexcept : core_(&cell) {}

  /// The state if the controller's is an `S`, else null. Null too for the `previous` of a state
  /// that was changed in place.
  template <class S>
  const S* get_if() const noexcept {
    return core_ != nullptr && detail::same_type(core_->type(), typeid(S))
               ? &detail::value_in<S>(*core_)
               : nullptr;
  }
  /// By its `<<`, or else by the name of its type or alternative.
  std::string text() const;

 private:
  friend struct detail::Access;
  explicit AnyState(const detail::StateCell* cell) noexcept : core_(cell) {}

  const detail::StateCell* core_;
};

/// A `Transition` without the type of the state.
struct AnyTransition {
  /// `previous`, `current`, `revision` and `job` are as in a `Transition`.
  AnyState previous;
  AnyState current;
  std::uint64_t revision;
  AnyJob job;
};

namespace detail {

template <class S>
Transition<S> typed(const AnyTransition& change) noexcept {
  const S& current = value_in<S>(*Access::core(change.current));
  if constexpr (Copyable<S>) {
    return {value_in<S>(*Access::core(change.previous)), current, change.revision, change.job};
  } else {
    return {change.previous.get_if<S>(), current, change.revision, change.job};
  }
}

/// For one who cannot do without it.
template <class S>
const S& previous_of(const Transition<S>& change) {
  if constexpr (Copyable<S>) {
    return change.previous;
  } else {
    if (change.previous != nullptr) return *change.previous;
    throw_state_error(
        "a listener takes the previous state, but a state that cannot be copied has none after "
        "update: emit a new state, select the part to compare, or take a solo::Transition");
  }
}

}  // namespace detail
}  // namespace solo
