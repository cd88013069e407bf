#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "solo/job/detail/copyable.hpp"

// The events of a group. Each kind keeps what it has if a move of the event throws.

namespace solo::detail {

/// For `accumulate`.
template <class E>
class MergedEvent {
 public:
  explicit MergedEvent(E&& first) { slots_.front().emplace(std::move(first)); }

  E& get() noexcept { return *slots_[present_]; }
  void replace(E&& merged) {
    const auto next = static_cast<std::uint8_t>((present_ + 1U) % slots_.size());
    slots_[next].emplace(std::move(merged));
    if (next != present_) slots_[std::exchange(present_, next)].reset();
  }

 private:
  std::array<std::optional<E>, std::is_nothrow_move_constructible_v<E> ? 1 : 2> slots_;
  std::uint8_t present_ = 0;
};

/// For `collect`.
template <class E>
class EventList {
 public:
  explicit EventList(E&& first) { add(std::move(first)); }

  std::vector<E>& get() noexcept { return events_; }
  void add(E&& event) { events_.push_back(std::move(event)); }

 private:
  std::vector<E> events_;
};

/// A vector that grows loses such events if a move throws, so they wait where none is moved.
template <class E>
  requires(!std::is_nothrow_move_constructible_v<E> && !Copyable<E>)
class EventList<E> {
 public:
  explicit EventList(E&& first) { add(std::move(first)); }

  /// Once, for the body.
  std::vector<E>& get() {
    events_ =
        std::vector<E>(std::move_iterator(waiting_.begin()), std::move_iterator(waiting_.end()));
    waiting_.clear();
    return events_;
  }
  void add(E&& event) { waiting_.push_back(std::move(event)); }

 private:
  std::deque<E> waiting_;
  std::vector<E> events_;
};

}  // namespace solo::detail
