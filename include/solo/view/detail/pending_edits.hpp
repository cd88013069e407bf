#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "solo/loop/callback.hpp"
#include "solo/view/detail/accepted.hpp"
#include "solo/view/table.hpp"

namespace solo::detail {

/// How edits name the rows of a `T`. One that is not a table has none.
template <class T>
struct RowsOf {
  using Id = bool;
  using Hash = std::hash<bool>;
};
template <class TableId, class Row, class TableHash>
struct RowsOf<Table<TableId, Row, TableHash>> {
  using Id = TableId;
  using Hash = TableHash;
};

/// Edits in order, laid over a confirmed value.
///
/// It keeps the result and mends that, since making it anew for each of n edits that end would take
/// quadratic time. Whatever throws on the way leaves it with no result, never with a wrong one.
template <class T>
class PendingEdits {
 public:
  using Id = typename RowsOf<T>::Id;

  struct Edit {
    Callback<void(T&)> change;
    /// Set if it changes that row and nothing else.
    std::optional<Id> row;
    /// It has thrown, and no longer shows.
    bool is_broken = false;
    typename std::list<Edit*>::iterator place_in_row{};
  };
  using Place = typename std::list<Edit>::iterator;

  std::size_t size() const noexcept { return edits_.size(); }
  /// Whether it has a result, and the revision of the state that this was made from.
  bool has_result() const noexcept { return result_.has_value(); }
  bool is_based_on(std::uint64_t revision) const noexcept {
    return result_ && result_->revision == revision;
  }
  const T& shown() const noexcept { return result_->shown; }
  void drop_result() noexcept { result_.reset(); }
  /// What edits have thrown since the last call.
  std::vector<std::exception_ptr> take_errors() noexcept { return std::exchange(errors_, {}); }

  Place add(Edit edit) {
    std::list<Edit> added{std::move(edit)};
    const Place place = added.begin();
    if (place->row) {
      std::list<Edit*> in_row{&*place};
      place->place_in_row = in_row.begin();
      std::list<Edit*>& of_row = by_row_[*place->row];
      of_row.splice(of_row.end(), in_row);
    } else {
      ++whole_edits_;
    }
    edits_.splice(edits_.end(), added);
    mend([&](Result& result) { return try_on(result.shown, *place); });
    return place;
  }

  /// Takes out an edit that will not be confirmed, or not in its turn.
  void withdraw(Place place) {
    const std::list<Edit> taken = take(place);
    mend([&](Result& result) {
      if (!place->row || whole_edits_ != 0) return false;
      redo_row(result, *place->row);
      return true;
    });
  }

  /// Whether confirming it leaves the result as it is, as no edit before it can have a bearing.
  bool is_next(Place place) {
    if (place->is_broken) return false;
    if (place == edits_.begin()) return true;
    return whole_edits_ == 0 && by_row_.at(*place->row).front() == &*place;
  }
  /// Takes out such an edit, which `confirmed` has had made to it.
  void confirm(Place place, const T& confirmed, std::uint64_t revision) {
    const std::list<Edit> taken = take(place);
    mend([&](Result& result) {
      result.confirmed = confirmed;
      result.revision = revision;
      return true;
    });
  }

  /// Brings the result up to date with the confirmed value.
  void rebase(const T& confirmed, std::uint64_t revision) {
    mend([&](Result& result) {
      result.revision = revision;
      return follow(result, confirmed);
    });
    while (!result_) {
      Result result{confirmed, confirmed, revision};
      bool is_whole = true;
      for (Edit& edit : edits_) is_whole = is_whole && try_on(result.shown, edit);
      if (is_whole) result_.emplace(std::move(result));
    }
  }

 private:
  struct Result {
    T confirmed;
    T shown;
    std::uint64_t revision;
  };

  std::list<Edit> take(Place place) {
    if (place->row) {
      const auto of_row = by_row_.find(*place->row);
      of_row->second.erase(place->place_in_row);
      if (of_row->second.empty()) by_row_.erase(of_row);
    } else {
      --whole_edits_;
    }
    std::list<Edit> taken;
    taken.splice(taken.end(), edits_, place);
    if (edits_.empty()) result_.reset();
    return taken;
  }

  /// Keeps the result, if there is one, only if `step` returns true.
  template <class F>
  void mend(F step) noexcept {
    try {
      if (result_ && step(*result_)) return;
    } catch (...) {
      // Making it anew gives the error, if it comes again, to a caller who can take it.
    }
    result_.reset();
  }

  /// Returns false if it may have left `value` half changed, which the edit of a row cannot.
  bool try_on(T& value, Edit& edit) {
    try {
      if (!edit.is_broken) edit.change(value);
      return true;
    } catch (...) {
      errors_.push_back(std::current_exception());
      edit.is_broken = true;
      return edit.row.has_value();
    }
  }

  bool follow(Result& result, const T& confirmed) {
    if (!may_differ(result.confirmed, confirmed)) return true;
    if constexpr (is_table<T>) {
      if (whole_edits_ != 0) return false;
      for (const TableChange& step : confirmed.changes_since(result.confirmed)) {
        result.shown.apply(step, confirmed);
        if (step.kind < TableChange::Kind::inserted) continue;
        for (std::size_t row = 0; row < step.count; ++row) {
          edit_row(result.shown, confirmed.at(step.position + row).id);
        }
      }
      result.confirmed = confirmed;
    }
    return is_table<T>;
  }

  void redo_row(Result& result, const Id& id) {
    if constexpr (is_table<T>) {
      const std::optional<std::size_t> position = result.confirmed.position_of(id);
      if (!position) return;
      result.shown.apply({TableChange::Kind::changed, *position}, result.confirmed);
      edit_row(result.shown, id);
    }
  }

  void edit_row(T& shown, const Id& id) {
    const auto of_row = by_row_.find(id);
    if (of_row == by_row_.end()) return;
    for (Edit* const edit : of_row->second) try_on(shown, *edit);
  }

  std::list<Edit> edits_;
  std::unordered_map<Id, std::list<Edit*>, typename RowsOf<T>::Hash> by_row_;
  /// Those that name no row.
  std::size_t whole_edits_ = 0;
  std::optional<Result> result_;
  std::vector<std::exception_ptr> errors_;
};

}  // namespace solo::detail
