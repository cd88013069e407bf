#pragma once

#include <QAbstractTableModel>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solo/export.hpp"
#include "solo/qt/detail/variant.hpp"
#include "solo/view/selection.hpp"
#include "solo/view/table.hpp"

namespace solo {

/// A `TableModel` without the types of its table.
class SOLO_QT_API AnyTableModel : public QAbstractTableModel {
 public:
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& cell, int role = Qt::DisplayRole) const override;
  QVariant headerData(int section, Qt::Orientation orientation,
                      int role = Qt::DisplayRole) const override;
  QHash<int, QByteArray> roleNames() const override;

 protected:  // For solo's own classes.
  /// Gives a cell of the row at a position.
  using Reader = Callback<QVariant(std::size_t)>;

  using QAbstractTableModel::QAbstractTableModel;

  int add_named_reader(const QByteArray& name, Reader read);
  int add_column_reader(const QString& title, Reader read);
  void set_reader(int column, int role, Reader read);
  /// The position of a cell of this model, or of a proxy over it. Any other is an argument error.
  std::size_t position_of(QModelIndex cell) const;

  /// Takes the shown rows to the next version, and tells the views of each step.
  void announce(std::span<const TableChange> changes);

 private:
  struct Role {
    int number;
    Reader read;
  };
  struct Column {
    QString title;
    std::vector<Role> roles;
  };

  virtual std::size_t shown_count() const noexcept = 0;
  /// Changes the shown rows by one step. After the last that moves any, they are the next version.
  virtual void take_step(const TableChange& step, bool is_last) = 0;
  /// Calls `reorder`, and turns `positions` into those of the same rows afterwards.
  virtual void track(std::vector<std::size_t>& positions, const Callback<void()>& reorder) = 0;

  void announce_step(const TableChange& step, bool is_last);
  void announce_reordering(std::span<const TableChange> moves);

  std::vector<Column> columns_;
  /// Numbered from `Qt::UserRole`, and the same in every column.
  std::vector<std::pair<QByteArray, Reader>> named_;
};

/// What gives a cell: it takes the row, or the id and the row, and may be a pointer to a member.
template <class F, class Id, class Row>
concept CellOf = std::invocable<F&, const Row&> || std::invocable<F&, const Id&, const Row&>;

/// A read-only list or table for Qt's views, which follows a selected `Table`. Within each write it
/// tells them which rows were inserted, removed, moved or changed, so they keep their selection and
/// scroll position. It belongs to the loop's thread, and keeps its rows when the controller goes.
template <class Id, class Row, class Hash = std::hash<Id>>
class TableModel : public AnyTableModel {
 public:
  /// The table that it shows.
  using Rows = Table<Id, Row, Hash>;

  /// Shows the present rows, and keeps the selection alive. Add its columns or roles next.
  explicit TableModel(const Selection<Rows>& source, QObject* parent = nullptr)
      : AnyTableModel(parent),
        subscription_(source.subscribe([this](const Rows& rows) { show(rows); })) {
    shown_ = source.value();
  }

  /// Adds a role that QML knows by `name`, and returns its number.
  template <CellOf<Id, Row> F>
  int add_role(const QByteArray& name, F cell) {
    return add_named_reader(name, reader_of(std::move(cell)));
  }
  /// Adds a column that displays `cell`, and returns its number.
  template <CellOf<Id, Row> F>
  int add_column(const QString& title, F cell) {
    return add_column_reader(title, reader_of(std::move(cell)));
  }
  /// Gives a column another of Qt's roles, such as `Qt::ForegroundRole`.
  template <CellOf<Id, Row> F>
  void set_role(int column, int role, F cell) {
    set_reader(column, role, reader_of(std::move(cell)));
  }

  /// The rows as the views know them.
  const Rows& rows() const noexcept { return shown_; }
  /// The id and row of a cell of this model, or of a proxy over it.
  typename Rows::Entry entry(const QModelIndex& cell) const { return shown_.at(position_of(cell)); }

 private:
  template <class F>
  Reader reader_of(F cell) const {
    return [this, cell = std::move(cell)](std::size_t position) mutable {
      const auto& [id, row] = shown_.at(position);
      if constexpr (std::invocable<F&, const Row&>) {
        return detail::to_variant(std::invoke(cell, row));
      } else {
        return detail::to_variant(std::invoke(cell, id, row));
      }
    };
  }

  /// A view that writes the state from one of the signals is heard after this version is shown.
  void show(const Rows& rows) {
    waiting_ = rows;
    if (next_) return;
    try {
      while (waiting_) {
        next_ = std::exchange(waiting_, std::nullopt);
        announce(next_->changes_since(shown_));
        shown_ = *next_;
      }
    } catch (...) {
      next_.reset();
      throw;
    }
    next_.reset();
  }

  std::size_t shown_count() const noexcept final { return shown_.size(); }
  void take_step(const TableChange& step, bool is_last) final {
    if (is_last) {
      shown_ = *next_;
    } else {
      shown_.apply(step, *next_);
    }
  }
  void track(std::vector<std::size_t>& positions, const Callback<void()>& reorder) final {
    const Rows before = shown_;
    reorder();
    for (std::size_t& position : positions) position = *shown_.position_of(before.at(position).id);
  }

  Rows shown_;
  /// The version that is being announced, and the latest since.
  std::optional<Rows> next_;
  std::optional<Rows> waiting_;
  Subscription subscription_;
};

template <class Id, class Row, class Hash, class... Parent>
TableModel(const Selection<Table<Id, Row, Hash>>&, Parent...) -> TableModel<Id, Row, Hash>;

}  // namespace solo
