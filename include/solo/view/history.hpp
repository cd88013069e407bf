#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "solo/controller/change.hpp"
#include "solo/controller/state_part.hpp"
#include "solo/export.hpp"
#include "solo/view/detail/undo_step.hpp"
#include "solo/view/selection.hpp"

namespace solo {

/// For the constructor of `History`.
struct HistoryOptions {
  /// The most steps that it keeps, at least 1. The oldest is forgotten first.
  std::size_t limit = 100;
  /// The longest pause after which a step still merges with the one before. The default is any.
  Timeout merge_within{};
};

/// For one step of a `History`.
struct StepOptions {
  /// For a menu, as in "Undo Rename".
  std::string text{};
  /// A step merges with the one before it if both have a key, and those are equal.
  Key merge_key{};
};

/// What a menu or a list of steps shows.
struct HistoryState {
  bool operator==(const HistoryState&) const = default;

  /// `can_undo` if any step is done, and `can_redo` if any is not.
  bool can_undo() const noexcept { return position != 0; }
  bool can_redo() const noexcept { return position != texts.size(); }
  /// Whether the document is as it was at `mark_clean`, or at the start.
  bool is_clean() const noexcept { return clean_position == position; }
  /// The `undo_text` and `redo_text` of a menu. Empty if there is no such step.
  std::string undo_text() const { return can_undo() ? texts[position - 1] : std::string(); }
  std::string redo_text() const { return can_redo() ? texts[position] : std::string(); }

  /// Of all steps, the oldest first.
  std::vector<std::string> texts{};
  /// How many of them are done.
  std::size_t position = 0;
  /// The position at `mark_clean`, or at the start. Empty once it cannot be reached.
  std::optional<std::size_t> clean_position = 0;
};

/// Undo and redo over the changes that it is told of.
///
/// A new step drops those that could be redone. What is recorded while a step is being made by
/// `update`, undone or redone is a consequence of that and no step, so an undo may call the very
/// method that records. Copies refer to the same history. It belongs to the loop's thread.
class SOLO_API History {
 public:
  /// It has no steps and is clean. It does not keep the controller.
  explicit History(const AnyController& controller, const HistoryOptions& options = {});

  /// Adds a step that has been done. Merged steps keep the first `undo` and the last `redo`.
  void record(StepOptions options, Callback<void()> undo, Callback<void()> redo) const;

  /// Writes the part, and adds that write as a step. Undoing it restores the whole part, but of a
  /// `Table` only the rows that `change` touched.
  template <std::copyable T, class F>
  void update(const StatePart<T>& part, StepOptions options, F&& change) const {
    static_assert(ChangeOf<F, T>,
                  "update takes a callable that changes the part through a reference, and returns "
                  "nothing");
    write(part.controller(), std::move(options), [&](std::unique_ptr<detail::UndoStep>& step) {
      part.update([&](T& value) {
        T before = value;
        change(value);
        step = std::make_unique<detail::WriteStep<T>>(part, std::move(before), value);
      });
    });
  }

  /// `undo` and `redo` return false if there is no such step, or the controller has finished
  /// closing. What a step throws reaches the caller, and the position stays. Inside a step they are
  /// state errors.
  bool undo() const;
  bool redo() const;
  /// Undoes or redoes until that many steps are done. An argument error if there are not so many.
  void go_to(std::size_t position) const;

  /// Keeps the next step from merging, as an undo or a redo does.
  void seal() const;
  /// Says that the document is saved as it is now, and seals.
  void mark_clean() const;
  /// Forgets all steps. A document that was clean still is. Inside a step it is a state error.
  void clear() const;

  /// Selects what a menu or a list of steps shows.
  Selection<HistoryState> state() const;

 private:
  class Core;
  /// Makes a write, and sets its argument to the step of that.
  using Write = Callback<void(std::unique_ptr<detail::UndoStep>&)>;

  void write(const WeakController& written, StepOptions options, const Write& make) const;
  std::shared_ptr<Core> core() const;

  std::shared_ptr<Core> core_;
};

}  // namespace solo
