#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solo/controller/change.hpp"
#include "solo/view/detail/comparable.hpp"
#include "solo/view/detail/table_core.hpp"
#include "solo/view/table_change.hpp"

namespace solo {

/// Rows in an order of your choosing, each with an id of its own: the value to keep a large list
/// in. A copy takes constant time and shares the rows; a look-up or an edit is logarithmic.
///
/// Copies are independent, and may be on different threads. An edit that throws has changed
/// nothing. A position that is out of range is an argument error. A reference to a row lasts until
/// no copy has that row, and an iterator until its own table is changed.
template <std::equality_comparable Id, class Row, class Hash = std::hash<Id>>
class Table {
  static_assert(std::is_invocable_r_v<std::size_t, Hash, const Id&>,
                "a table's id needs a std::hash, or else name a hash as the third argument");

 public:
  using id_type = Id;
  using row_type = Row;
  using hasher = Hash;

  /// A row with its id.
  struct Entry {
    /// They bind as `[id, row]`: the `id`, then the `row`.
    Id id;
    Row row;
  };
  /// `iterator` and `const_iterator` go forward over the entries, and cannot change them.
  class iterator;
  using const_iterator = iterator;

  Table() = default;
  /// As by `set` for each.
  Table(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) set(entry.id, entry.row);
  }

  /// Its `size`, and whether it is `empty`, in constant time.
  std::size_t size() const noexcept { return core_.size(); }
  bool empty() const noexcept { return size() == 0; }
  /// The entries in their order, from `begin` to `end`.
  iterator begin() const { return iterator(core_, 0); }
  iterator end() const { return iterator(core_, size()); }

  /// The row of that id, or null.
  const Row* find(const Id& id) const {
    const detail::table::Item* const item = core_.find(wanted(id));
    return item != nullptr ? std::addressof(entry_in(*item).row) : nullptr;
  }
  /// Whether it `contains` a row of that id, and the `position_of` that row.
  bool contains(const Id& id) const { return core_.find(wanted(id)) != nullptr; }
  std::optional<std::size_t> position_of(const Id& id) const {
    return core_.position_of(wanted(id));
  }
  /// By position, not by id.
  const Entry& at(std::size_t position) const {
    return entry_in(core_.rows_from(position).front().item());
  }

  /// Replaces the row of that id where it is, or else appends it.
  void set(Id id, Row row) { core_.set(slot_of(std::move(id), std::move(row))); }
  /// Has `change` change a copy of that row, and sets it. Returns whether there is such a row.
  template <class F>
  bool update(const Id& id, F&& change) {
    static_assert(ChangeOf<F, Row>,
                  "update takes a callable that changes the row through a reference, and returns "
                  "nothing");
    const Row* const found = find(id);
    if (found == nullptr) return false;
    Entry changed{id, *found};
    change(changed.row);
    set(std::move(changed.id), std::move(changed.row));
    return true;
  }
  /// The new row gets that position. An argument error if the id is taken.
  void insert(std::size_t position, Id id, Row row) {
    core_.insert(position, slot_of(std::move(id), std::move(row)));
  }
  /// `erase` and `move` return whether there is such a row. After a move it has that position.
  bool erase(const Id& id) { return core_.erase(wanted(id)); }
  bool move(const Id& id, std::size_t position) { return core_.move(wanted(id), position); }
  /// Drops every row from this copy.
  void clear() noexcept { core_ = {}; }

  /// `filtered` and `sorted` visit every row, and share the rows with their result. The sort is
  /// stable.
  template <std::predicate<const Entry&> F>
  Table filtered(F is_wanted) const {
    std::vector<Slot> kept;
    for (iterator row = begin(), last = end(); row != last; ++row) {
      if (is_wanted(*row)) kept.push_back(row.rows_.front());
    }
    return Table(Core(std::move(kept)));
  }
  template <std::predicate<const Entry&, const Entry&> F>
  Table sorted(F is_less) const {
    std::vector<Slot> rows = core_.rows();
    // Positions break the ties, as libstdc++ 12's stable_sort draws a warning from Clang. They are
    // lent the place of each row's count.
    for (std::size_t position = 0; position < rows.size(); ++position)
      rows[position].value = position;
    std::sort(rows.begin(), rows.end(), [&is_less](const Slot& a, const Slot& b) -> bool {
      if (a.value > b.value) return is_less(entry_in(a.item()), entry_in(b.item()));
      return a.value < b.value && !is_less(entry_in(b.item()), entry_in(a.item()));
    });
    for (Slot& row : rows) row.value = 1;
    return Table(Core(std::move(rows)));
  }

  /// The steps that lead from `before` to this table. A row has changed if it was written; rows
  /// are not compared. The time follows the edits between the two if both stem from one table by
  /// copies and edits, and otherwise their sizes.
  std::vector<TableChange> changes_since(const Table& before) const {
    return core_.changes_since(before.core_);
  }
  /// Takes the next step of `target.changes_since(...)`, for a view that must be right after each.
  /// An argument error if the step does not fit.
  void apply(const TableChange& change, const Table& target) { core_.apply(change, target.core_); }
  /// Whether there are no changes between the two.
  bool is_same_as(const Table& other) const { return core_.equals(other.core_, nullptr); }

  /// Whether they have equal rows in the same order. Rows without `==` are equal only to
  /// themselves.
  friend bool operator==(const Table& a, const Table& b) { return a.equals(b); }

 private:
  using Core = detail::table::Core;
  using Slot = detail::table::Slot;

  struct Held final : detail::table::Item {
    Held(Id&& its_id, Row&& row) : entry{std::move(its_id), std::move(row)} {}
    const void* id() const noexcept override { return std::addressof(entry.id); }
    bool has_id(const void* other) const override {
      return entry.id == *static_cast<const Id*>(other);
    }
    Entry entry;
  };

  explicit Table(Core core) noexcept : core_(std::move(core)) {}

  static const Entry& entry_in(const detail::table::Item& item) noexcept {
    return static_cast<const Held&>(item).entry;
  }
  static detail::table::Wanted wanted(const Id& id) { return {Hash()(id), std::addressof(id)}; }
  static Slot slot_of(Id&& id, Row&& row) {
    return {Hash()(id), 1, detail::table::Link::make<Held>(std::move(id), std::move(row))};
  }
  bool equals(const Table& other) const {
    if constexpr (detail::can_compare<Row>()) {
      using detail::table::Item;
      return core_.equals(other.core_, [](const Item& a, const Item& b) -> bool {
        return a.has_id(b.id()) && entry_in(a).row == entry_in(b).row;
      });
    } else {
      return is_same_as(other);
    }
  }

  Core core_;
};

/// Goes over the entries in order.
template <std::equality_comparable Id, class Row, class Hash>
class Table<Id, Row, Hash>::iterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = Entry;
  using difference_type = std::ptrdiff_t;
  using pointer = const Entry*;
  using reference = const Entry&;

  iterator() = default;

  const Entry& operator*() const noexcept { return entry_in(rows_.front().item()); }
  const Entry* operator->() const noexcept { return std::addressof(**this); }
  iterator& operator++() {
    rows_ = rows_.subspan(1);
    ++position_;
    if (rows_.empty()) *this = iterator(*core_, position_);
    return *this;
  }
  iterator operator++(int) { return std::exchange(*this, std::next(*this)); }
  bool operator==(const iterator& other) const noexcept { return position_ == other.position_; }

 private:
  friend Table;
  iterator(const Core& core, std::size_t position) : core_(&core), position_(position) {
    if (position < core.size()) rows_ = core.rows_from(position);
  }

  const Core* core_ = nullptr;
  std::size_t position_ = 0;
  /// The rest of its leaf.
  std::span<const Slot> rows_;
};

/// Whether `T` is a `Table`.
template <class T>
inline constexpr bool is_table = false;
template <class Id, class Row, class Hash>
inline constexpr bool is_table<Table<Id, Row, Hash>> = true;

}  // namespace solo
