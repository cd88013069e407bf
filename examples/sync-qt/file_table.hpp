#pragma once

#include <QAbstractTableModel>
#include <QStyledItemDelegate>
#include <vector>

#include "controller/sync_controller.hpp"

namespace solo_sync {

/// A row for each file of a sync that has none yet. A row's number is the file's id.
class FileTable : public QAbstractTableModel {
 public:
  enum Column { path, size, progress, status, columns };

  explicit FileTable(const SyncController& sync);

  const FileStatus& file(int row) const { return rows_.at(static_cast<std::size_t>(row)); }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& cell, int role) const override;
  QVariant headerData(int column, Qt::Orientation orientation, int role) const override;

 private:
  void update(const FileStatus& changed);

  std::vector<FileStatus> rows_;
  solo::Subscription subscription_;
};

/// Draws a percentage as a bar.
class ProgressDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QString displayText(const QVariant& /*value*/, const QLocale& /*locale*/) const override {
    return {};
  }
  void paint(QPainter* painter, const QStyleOptionViewItem& item,
             const QModelIndex& cell) const override;
};

}  // namespace solo_sync
