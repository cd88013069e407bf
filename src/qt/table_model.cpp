#include "solo/qt/table_model.hpp"

#include <QAbstractProxyModel>
#include <algorithm>
#include <cassert>

#include "solo/qt/loop.hpp"

namespace solo {
namespace {

using ChangeKind = TableChange::Kind;

/// A view or proxy does work for all of its rows at each move, so more are one change of layout.
constexpr std::size_t most_single_moves = 16;

}  // namespace

int AnyTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(shown_count());
}

int AnyTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : std::max(static_cast<int>(columns_.size()), 1);
}

QVariant AnyTableModel::data(const QModelIndex& cell, int role) const {
  const auto position = static_cast<std::size_t>(cell.row());
  if (!cell.isValid() || position >= shown_count()) return {};
  try {
    if (const auto column = static_cast<std::size_t>(cell.column()); column < columns_.size()) {
      for (const Role& own : columns_[column].roles) {
        if (own.number == role) return own.read(position);
      }
    }
    const auto named = static_cast<std::size_t>(role) - Qt::UserRole;
    if (named < named_.size()) return named_[named].second(position);
  } catch (...) {
    detail::log_uncaught(Failed(std::current_exception()));
  }
  return {};
}

QVariant AnyTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  const auto column = static_cast<std::size_t>(section);
  if (orientation == Qt::Horizontal && role == Qt::DisplayRole && column < columns_.size()) {
    return columns_[column].title;
  }
  return QAbstractTableModel::headerData(section, orientation, role);
}

QHash<int, QByteArray> AnyTableModel::roleNames() const {
  QHash<int, QByteArray> names = QAbstractTableModel::roleNames();
  int number = Qt::UserRole;
  for (const auto& [name, read] : named_) {
    names.remove(names.key(name, -1));  // One of Qt's own, such as "display".
    names.insert(number++, name);
  }
  return names;
}

int AnyTableModel::add_named_reader(const QByteArray& name, Reader read) {
  if (roleNames().key(name, -1) >= Qt::UserRole) {
    throw ArgumentError("the model has a role called " + name.toStdString() + " already");
  }
  beginResetModel();
  named_.emplace_back(name, std::move(read));
  endResetModel();
  return Qt::UserRole + static_cast<int>(named_.size()) - 1;
}

int AnyTableModel::add_column_reader(const QString& title, Reader read) {
  beginResetModel();
  columns_.push_back({title, {{Qt::DisplayRole, std::move(read)}}});
  endResetModel();
  return static_cast<int>(columns_.size()) - 1;
}

void AnyTableModel::set_reader(int column, int role, Reader read) {
  if (column < 0 || column >= columnCount()) throw ArgumentError("the model has no such column");
  if (columns_.empty()) columns_.emplace_back();
  std::vector<Role>& roles = columns_[static_cast<std::size_t>(column)].roles;
  std::erase_if(roles, [role](const Role& own) { return own.number == role; });
  roles.push_back({role, std::move(read)});
  if (rowCount() > 0) Q_EMIT dataChanged(index(0, column), index(rowCount() - 1, column), {role});
}

std::size_t AnyTableModel::position_of(QModelIndex cell) const {
  while (const auto* const proxy = qobject_cast<const QAbstractProxyModel*>(cell.model())) {
    cell = proxy->mapToSource(cell);
  }
  if (cell.model() != this) throw ArgumentError("this index is invalid, or of another model");
  return static_cast<std::size_t>(cell.row());
}

void AnyTableModel::announce(std::span<const TableChange> changes) {
  assert(std::ranges::is_sorted(changes, {}, &TableChange::kind));
  const auto moves = std::ranges::equal_range(changes, ChangeKind::moved, {}, &TableChange::kind);
  for (auto step = changes.begin(); step != changes.end();) {
    if (step == moves.begin() && moves.size() > most_single_moves) {
      announce_reordering({moves.begin(), moves.end()});
      step = moves.end();
    } else {
      const TableChange& change = *step++;
      announce_step(change, step == changes.end() || step->kind == ChangeKind::changed);
    }
  }
}

void AnyTableModel::announce_step(const TableChange& step, bool is_last) {
  const int first = static_cast<int>(step.position);
  const int last = first + static_cast<int>(step.count) - 1;
  const int to = static_cast<int>(step.to);
  switch (step.kind) {
    case ChangeKind::removed:
      beginRemoveRows({}, first, last);
      take_step(step, is_last);
      return endRemoveRows();
    case ChangeKind::moved:
      // Qt counts the destination before the row has left, and refuses a move to the same place.
      if (!beginMoveRows({}, first, last, {}, to > first ? to + 1 : to)) break;
      take_step(step, is_last);
      return endMoveRows();
    case ChangeKind::inserted:
      beginInsertRows({}, first, last);
      take_step(step, is_last);
      return endInsertRows();
    case ChangeKind::changed:
      take_step(step, true);
      Q_EMIT dataChanged(createIndex(first, 0), createIndex(last, columnCount() - 1));
  }
}

void AnyTableModel::announce_reordering(std::span<const TableChange> moves) {
  Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
  const QModelIndexList before = persistentIndexList();
  std::vector<std::size_t> positions;
  for (const QModelIndex& cell : before) positions.push_back(static_cast<std::size_t>(cell.row()));
  track(positions, [&] {
    for (const TableChange& move : moves) take_step(move, false);
  });
  QModelIndexList after;
  for (const std::size_t position : positions) {
    after.push_back(createIndex(static_cast<int>(position), before[after.size()].column()));
  }
  changePersistentIndexList(before, after);
  Q_EMIT layoutChanged({}, VerticalSortHint);
}

}  // namespace solo
