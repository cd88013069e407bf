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

QString path_text(const FileStatus& file) { return QFile::decodeName(file.entry->path.c_str()); }

QString size_text(const FileStatus& file) {
  if (file.entry->kind != Entry::Kind::file) return {};
  return QLocale().formattedDataSize(static_cast<qint64>(file.entry->size), 1);
}

int to_the_right(const FileStatus& /*file*/) { return (Qt::AlignRight | Qt::AlignVCenter).toInt(); }

QVariant red_if_failed(const FileStatus& file) {
  return file.phase == Phase::failed ? QColor(0xc6, 0x28, 0x28) : QVariant();
}

}  // namespace

// [model]
FileTable::FileTable(const SyncController& sync) : TableModel(solo::select(sync, &State::files)) {
  add_column("File", path_text);
  add_column("Size", size_text);
  add_column("Progress", percent_of);
  add_column("Status", status_text);
  set_role(size, Qt::TextAlignmentRole, to_the_right);
  set_role(status, Qt::ForegroundRole, red_if_failed);
}
// [/model]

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
