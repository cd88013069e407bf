#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <unordered_map>

#include "solo/controller/detail/state_access.hpp"
#include "solo/controller/transition.hpp"

namespace solo::detail {

class ControllerCore;

/// A controller's state, and the steps of a write.
class StateStore : Pinned {
 public:
  /// A state error once the controller has been deleted.
  const StateCell& current() const {
    if (!cell_) throw_state_error("the controller has been deleted, and its state with it");
    return *cell_;
  }
  std::uint64_t revision() const noexcept { return revision_; }
  /// Gives it its first state, or with null takes its last.
  void reset(Ref<StateCell> cell) noexcept;
  StateCell& borrow();

  /// It changes nothing unless it has the memory for all that follows. It throws what `publish`
  /// does.
  void write(ControllerCore& controller, JobCore* writer, Ref<StateCell>&& next);
  /// The change that `publish` has been given, while it runs.
  const AnyTransition* being_published() const noexcept { return being_published_; }
  void wait_for_change(ChangeWait& wait) noexcept { waits_.push(wait); }

  /// For the debug trace's line about a job that writes over what it has not seen.
  void note_read(const JobCore& job);
  void forget_reads(const JobCore& root) noexcept {
    if (reads_) reads_->forget(root);
  }

 private:
  /// A write on its way to the listeners.
  struct Change : AnyTransition, ListLink<Change>, Pooled {
    Ref<const StateCell> kept_previous{};
    /// Set once the store may no longer be keeping that state.
    Ref<const StateCell> kept_current{};
    /// The queue owns it, since its writer does not wait.
    bool is_deferred = false;
  };
  struct Reads {
    SOLO_NOINLINE void forget(const JobCore& root) noexcept { by_root.erase(&root); }
    std::unordered_map<const JobCore*, std::uint64_t> by_root;
    std::uint64_t last_write_by_job = 0;
  };

  static Change& defer(const Change& change);
  static void discard(const Change* deferred) noexcept;
  std::uint64_t changes_to_publish() const noexcept;
  void publish_all(ControllerCore& controller, std::exception_ptr& first_error) noexcept;
  void end_waits() noexcept;
  void trace_write(LoopCore& loop, const JobCore* writer, const StateCell& next) noexcept;

  Ref<StateCell> cell_;
  std::uint64_t revision_ = 0;
  /// The latest of the writes that have not returned.
  Change* innermost_ = nullptr;
  List<Change> unpublished_;
  const AnyTransition* being_published_ = nullptr;
  Stack<ChangeWait> waits_;
  std::unique_ptr<Reads> reads_;
};

}  // namespace solo::detail
