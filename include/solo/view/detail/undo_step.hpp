#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "solo/controller/state_part.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/view/table.hpp"

namespace solo::detail {

/// Something that has been done.
class UndoStep {
 public:
  virtual ~UndoStep() = default;

  virtual void undo() = 0;
  virtual void redo() = 0;
  /// Returns whether it has made the step after it a part of itself.
  virtual bool absorb(UndoStep& next) = 0;
};

/// Does to `now` what led from `from` to `to`. That is all of the value,
template <class T>
void repeat_change(T& now, const T& /*from*/, const T& to) {
  now = to;
}

/// but of a table only the rows concerned. One is put after the row that it followed, if that is
/// still there.
template <class Id, class Row, class Hash>
void repeat_change(Table<Id, Row, Hash>& now, const Table<Id, Row, Hash>& from,
                   const Table<Id, Row, Hash>& to) {
  if (now.is_same_as(from)) {
    now = to;
    return;
  }
  Table<Id, Row, Hash> then = from;
  const auto put = [&](std::size_t position, const Id& id, Row row) {
    now.erase(id);
    const auto after = position != 0 ? now.position_of(then.at(position - 1).id) : std::nullopt;
    now.insert(after ? *after + 1 : (std::min)(position, now.size()), id, std::move(row));
  };
  for (const TableChange& step : to.changes_since(from)) {
    using enum TableChange::Kind;
    const std::size_t first = step.kind == moved ? step.to : step.position;
    if (step.kind != removed) then.apply(step, to);
    for (std::size_t position = first; position < first + step.count; ++position) {
      const auto& [id, row] = then.at(position);
      const Row* const present = now.find(id);
      if (step.kind == removed) now.erase(id);
      if (step.kind == inserted) put(position, id, row);
      if (step.kind == moved && present != nullptr) put(position, id, *present);
      if (step.kind == changed && present != nullptr) now.set(id, row);
    }
    if (step.kind == removed) then.apply(step, to);
  }
}

/// A write of a part of the state.
template <class T>
class WriteStep final : public UndoStep {
 public:
  WriteStep(StatePart<T> part, T before, T after)
      : part_(std::move(part)), before_(std::move(before)), after_(std::move(after)) {}

  void undo() override {
    part_.update([this](T& now) { repeat_change(now, after_, before_); });
  }
  void redo() override {
    part_.update([this](T& now) { repeat_change(now, before_, after_); });
  }
  bool absorb(UndoStep& step) override {
    auto* const next = cast_to<WriteStep>(&step);
    if (next == nullptr || next->part_ != part_) return false;
    // What others wrote between the two must not become a part of the step.
    T before = next->before_;
    repeat_change(before, after_, before_);
    before_ = std::move(before);
    after_ = std::move(next->after_);
    return true;
  }

 private:
  StatePart<T> part_;
  T before_;
  T after_;
};

}  // namespace solo::detail
