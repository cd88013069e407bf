#pragma once

#include <cstdint>
#include <string>

#include "solo/controller/detail/state_cell.hpp"
#include "solo/job/any_job.hpp"

namespace solo {

/// One write of the state. It is valid during the call that is given it.
template <class S>
struct Transition {
  const S& previous;
  const S& current;
  /// Counts the controller's writes, from 1.
  std::uint64_t revision;
  /// The writer, which may be a child or the owner of a state handler. Empty if it is external.
  const AnyJob& job;
};

/// A view of some controller's state, valid during the call that is given it.
class AnyState {
 public:
  explicit AnyState(const detail::StateCell& cell) noexcept : core_(&cell) {}

  /// The state if the controller's is an `S`, else null.
  template <class S>
  const S* get_if() const noexcept {
    return core_->type() == typeid(S) ? &detail::value_in<S>(*core_) : nullptr;
  }
  /// By its `<<`, or else by the name of its type or alternative.
  std::string text() const;

 private:
  friend struct detail::Access;

  const detail::StateCell* core_;
};

/// A `Transition` without the type of the state.
struct AnyTransition {
  AnyState previous;
  AnyState current;
  std::uint64_t revision;
  AnyJob job;
};

namespace detail {

template <class S>
Transition<S> typed(const AnyTransition& change) noexcept {
  return {value_in<S>(*Access::core(change.previous)), value_in<S>(*Access::core(change.current)),
          change.revision, change.job};
}

}  // namespace detail
}  // namespace solo
