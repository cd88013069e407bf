#include "solo/toolkit/event.hpp"

#include <cstddef>
#include <limits>

#include "toolkit/shared_state.hpp"

namespace solo {

struct Event::State {
  /// It admits everybody while the event is set, and nobody otherwise.
  WaitQueue waiters;
  /// By this a wait knows of a `set` that has been undone since.
  std::uint64_t sets = 0;
};

Event::Event() : state_(std::make_shared<State>()) {}

void Event::set() const {
  State& state = toolkit_detail::shared_state(state_, "Event");
  state.waiters.set_available(std::numeric_limits<std::size_t>::max());
  ++state.sets;
}

void Event::reset() const {
  toolkit_detail::shared_state(state_, "Event").waiters.set_available(0);
}

bool Event::is_set() const {
  return toolkit_detail::shared_state(state_, "Event").waiters.available() != 0;
}

bool Event::Waiting::ready(Waker& waker) {
  State& state = toolkit_detail::shared_state(state_, "Event");
  if (state.waiters.admits(place_, waker)) {
    // It has been set, whatever follows before this wait is taken.
    sets_at_start_ = state.sets - 1;
  } else if (!sets_at_start_) {
    sets_at_start_ = state.sets;
  }
  return *sets_at_start_ != state.sets;
}

}  // namespace solo
