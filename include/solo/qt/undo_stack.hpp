#pragma once

#include <QScopedValueRollback>
#include <QUndoStack>
#include <cstddef>
#include <utility>

#include "solo/loop/detail/rtti.hpp"
#include "solo/qt/loop.hpp"
#include "solo/view/history.hpp"

namespace solo {

/// A `History` as a `QUndoStack`, for `createUndoAction`, `QUndoView` and `QUndoGroup`. Undoing,
/// redoing, `setClean` and `clear` act on the history. Steps are recorded there, never pushed here.
/// It belongs to the loop's thread.
class UndoStack : public QUndoStack {
 public:
  /// Shows the history's present steps, and follows it until it is destroyed.
  explicit UndoStack(History history, QObject* parent = nullptr)
      : QUndoStack(parent),
        history_(std::move(history)),
        state_(history_.state()),
        subscription_(state_.subscribe([this](const HistoryState& state) { mirror(state); })) {
    mirror(state_.value());
    connect(this, &QUndoStack::indexChanged, &context_, [this] { pass_on(); });
    connect(this, &QUndoStack::cleanChanged, &context_, [this] { pass_on(); });
  }

  /// The `History` has the steps and their limit, so `push`, `beginMacro` and `setUndoLimit` are
  /// deleted.
  void push(QUndoCommand* command) = delete;
  void beginMacro(const QString& text) = delete;
  void setUndoLimit(int limit) = delete;

 private:
  /// It only holds a place and a text.
  struct Step final : QUndoCommand {
    using QUndoCommand::QUndoCommand;
  };

  void mirror(const HistoryState& state) {
    const QScopedValueRollback mirroring(is_mirroring_, true);
    const int steps = static_cast<int>(state.texts.size());
    const auto text_of = [&](int step) {
      return QString::fromStdString(state.texts[static_cast<std::size_t>(step)]);
    };
    int kept = 0;
    while (kept < steps && is_own(kept) && text(kept) == text_of(kept)) ++kept;
    // Only a push can drop the last commands of a stack.
    if (kept == steps && count() > steps) kept = steps - 1;
    if (kept < 0) clear();
    if (kept >= 0 && kept < steps) {
      setIndex(kept);
      for (; kept < steps; ++kept) QUndoStack::push(new Step(text_of(kept)));
    }
    if (!state.clean_position) {
      resetClean();
    } else if (const int clean = static_cast<int>(*state.clean_position); cleanIndex() != clean) {
      setIndex(clean);
      setClean();
    }
    setIndex(static_cast<int>(state.position));
  }

  bool is_own(int step) const { return detail::cast_to<const Step>(command(step)) != nullptr; }

  /// Somebody has used the stack.
  void pass_on() {
    if (is_mirroring_) return;
    try {
      if (count() == 0) {
        history_.clear();
      } else if (!is_own(count() - 1)) {
        throw StateError("a command was pushed on a solo::UndoStack: record it in the History");
      } else if (const auto position = static_cast<std::size_t>(index());
                 position != state_.value().position) {
        history_.go_to(position);
      } else if (isClean()) {
        history_.mark_clean();
      }
    } catch (...) {
      detail::log_uncaught(Failed(std::current_exception()));
    }
    mirror(state_.value());  // The history may have refused.
  }

  History history_;
  Selection<HistoryState> state_;
  bool is_mirroring_ = false;
  Subscription subscription_;
  /// `~QUndoStack` may announce changes, which the history must not hear.
  QObject context_;
};

}  // namespace solo
