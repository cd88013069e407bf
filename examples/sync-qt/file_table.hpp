#pragma once

#include <QStyledItemDelegate>
#include <solo/qt.hpp>

#include "controller/sync_controller.hpp"

namespace solo_sync {

/// A row for each file of a sync.
class FileTable : public solo::TableModel<FileId, FileStatus> {
 public:
  enum Column { path, size, progress, status };

  explicit FileTable(const SyncController& sync);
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
