#include "file_table.hpp"

#include <QColor>
#include <QFile>
#include <QLocale>
#include <QPainter>
#include <algorithm>

namespace solo_sync {
namespace {

QString status_text(const FileStatus& file) {
  if (file.phase == Phase::failed) return "Failed: " + QString::fromStdString(file.error);
  if (file.phase == Phase::cancelled) return "Cancelled";
  if (file.phase == Phase::copied) return "Copied";
  return file.phase == Phase::copying ? "Copying" : "Waiting";
}

int percent_of(const FileStatus& file) {
  if (file.phase == Phase::copied) return 100;
  const std::uint64_t size = std::max<std::uint64_t>(file.entry->size, 1);
  return static_cast<int>(100 * std::min(file.sent, size) / size);
}

QVariant cell_text(const FileStatus& file, int column) {
  const Entry& entry = *file.entry;
  if (column == FileTable::path) return QFile::decodeName(entry.path.c_str());
  if (column == FileTable::progress) return percent_of(file);
  if (column == FileTable::status) return status_text(file);
  if (entry.kind != Entry::Kind::file) return {};
  return QLocale().formattedDataSize(static_cast<qint64>(entry.size), 1);
}

}  // namespace

FileTable::FileTable(const SyncController& sync)
    : subscription_(sync.subscribe([this](const State& state) {
        if (state.changed) update(*state.changed);
      })) {}

void FileTable::update(const FileStatus& changed) {
  const int row = static_cast<int>(changed.id);
  if (changed.id == rows_.size()) {
    beginInsertRows({}, row, row);
    rows_.push_back(changed);
    endInsertRows();
  } else {
    rows_.at(changed.id) = changed;
    emit dataChanged(index(row, progress), index(row, status));
  }
}

int FileTable::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int FileTable::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : int{columns};
}

QVariant FileTable::data(const QModelIndex& cell, int role) const {
  const FileStatus& row = file(cell.row());
  if (role == Qt::DisplayRole) return cell_text(row, cell.column());
  if (role == Qt::TextAlignmentRole && cell.column() == size) {
    return (Qt::AlignRight | Qt::AlignVCenter).toInt();
  }
  if (role == Qt::ForegroundRole && cell.column() == status && row.phase == Phase::failed) {
    return QColor(0xc6, 0x28, 0x28);
  }
  return {};
}

QVariant FileTable::headerData(int column, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return QStringList{"File", "Size", "Progress", "Status"}.value(column);
}

void ProgressDelegate::paint(QPainter* painter, const QStyleOptionViewItem& item,
                             const QModelIndex& cell) const {
  QStyledItemDelegate::paint(painter, item, cell);
  const bool is_selected = item.state.testFlag(QStyle::State_Selected);
  QRectF bar(item.rect.left() + 12, item.rect.center().y() - 2, item.rect.width() - 24, 6);
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(Qt::NoPen);
  painter->setBrush(QColor(128, 128, 128, 70));
  painter->drawRoundedRect(bar, 3, 3);
  bar.setWidth(bar.width() * cell.data().toInt() / 100);
  painter->setBrush(is_selected ? item.palette.highlightedText() : item.palette.highlight());
  painter->drawRoundedRect(bar, 3, 3);
  painter->restore();
}

}  // namespace solo_sync
