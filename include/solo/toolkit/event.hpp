#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/wait_queue.hpp"

namespace solo {

/// A flag that jobs wait for. Copies refer to the same event, which belongs to one loop's thread.
/// Using one that was moved from is a state error.
class SOLO_API Event {
  struct State;

 public:
  /// What `wait` gives: a `Waitable`.
  class [[nodiscard]] SOLO_API Waiting {
   public:
    static const char* what() noexcept { return "an event"; }
    bool ready(Waker& waker);
    static void take() noexcept {}

   private:
    friend class Event;
    explicit Waiting(std::shared_ptr<State> state) noexcept : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
    WaitQueue::Place place_;
    std::optional<std::uint64_t> sets_at_start_;
  };

  /// An event that is not set.
  Event();

  /// Releases every job that waits, in order, even if `reset` comes before their turns.
  void set() const;
  /// Has later waits wait for the next `set`.
  void reset() const;
  /// True from `set` to `reset`.
  bool is_set() const;
  /// Awaiting it ends once the event is set, at once if it is.
  Waiting wait() const { return Waiting(state_); }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace solo
