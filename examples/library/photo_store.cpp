#include "photo_store.hpp"

#include <QFile>
#include <QImage>
#include <QImageReader>
#include <QSet>

#include "store_error.hpp"

namespace solo_library {
namespace {

constexpr QSize thumbnail_size(256, 256);

bool is_photo_name(const QString& name) {
  static const QList<QByteArray> formats = QImageReader::supportedImageFormats();
  const qsizetype dot = name.lastIndexOf('.');
  return dot > 0 && !name.startsWith('.') && !name.contains('/') && !name.contains(QChar(0)) &&
         formats.contains(name.sliced(dot + 1).toLower().toUtf8());
}

void move_file(const QString& from, const QString& to, const QString& purpose) {
  QFile file(from);
  if (!file.rename(to)) throw StoreError("Could not " + purpose + ": " + file.errorString());
}

}  // namespace

Photos PhotoStore::scan(const std::stop_token& stop) const {
  const QDir folder(folder_);
  if (!folder.exists() || !folder.isReadable()) throw StoreError("Could not read " + folder_);
  const QStringList stars = QDir(star_of({})).entryList(QDir::Files, QDir::NoSort);
  const QSet<QString> starred(stars.begin(), stars.end());
  Photos photos;
  for (const QString& name : folder.entryList(QDir::Files, QDir::Name | QDir::IgnoreCase)) {
    if (stop.stop_requested()) break;
    if (!is_photo_name(name)) continue;
    photos.set(static_cast<PhotoId>(photos.size()), {name, starred.contains(name)});
  }
  return photos;
}

void PhotoStore::set_starred(const QString& name, bool starred) const {
  QFile star(star_of(name));
  if (star.exists() == starred) return;
  QDir(folder_).mkdir(".starred");
  if (starred ? star.open(QIODevice::WriteOnly) : star.remove()) return;
  throw StoreError("Could not save the star of " + name + ": " + star.errorString());
}

void PhotoStore::rename(const QString& from, const QString& to) const {
  if (from == to) return;
  if (!is_photo_name(to)) throw StoreError('"' + to + "\" is not a name for an image file");
  if (QFile::exists(path_of(to))) throw StoreError("There is a file called " + to + " already");
  // The star is under both names meanwhile, so a crash cannot lose it.
  set_starred(to, QFile::exists(star_of(from)));
  move_file(path_of(from), path_of(to), "rename " + from);
  QFile::remove(star_of(from));
}

void PhotoStore::remove(const QString& name) const {
  QDir(folder_).mkdir(".removed");
  move_file(path_of(name), path_of(".removed/" + name), "move " + name + " to .removed");
  QFile::remove(star_of(name));
}

QUrl PhotoStore::make_thumbnail(PhotoId id, const QString& name) const {
  QImageReader reader(path_of(name));
  reader.setAutoTransform(true);
  reader.setScaledSize(reader.size().scaled(thumbnail_size, Qt::KeepAspectRatio));
  const QImage image = reader.read();
  if (image.isNull()) throw StoreError("Could not read " + name + ": " + reader.errorString());
  const QString path = thumbnails_.filePath(QString::number(id) + ".jpg");
  if (!image.save(path)) throw StoreError("Could not write " + path);
  return QUrl::fromLocalFile(path);
}

}  // namespace solo_library
