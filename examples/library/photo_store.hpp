#pragma once

#include <QDir>
#include <QTemporaryDir>
#include <stop_token>

#include "photo.hpp"

namespace solo_library {

/// A folder of image files. A star is an empty file of the photo's name in `.starred`, so setting
/// one is atomic and costs the same in a library of any size.
///
/// Each call blocks, may be made from any thread, and throws `StoreError`.
class PhotoStore {
 public:
  explicit PhotoStore(const QString& folder) : folder_(QDir(folder).absolutePath()) {}

  /// In the order of their names.
  Photos scan(const std::stop_token& stop) const;
  void set_starred(const QString& name, bool starred) const;
  /// It never replaces another file.
  void rename(const QString& from, const QString& to) const;
  /// Moves the file to `.removed`.
  void remove(const QString& name) const;
  /// The file lasts as long as the store.
  QUrl make_thumbnail(PhotoId id, const QString& name) const;

 private:
  QString path_of(const QString& name) const { return folder_ + '/' + name; }
  QString star_of(const QString& name) const { return path_of(".starred/" + name); }

  QString folder_;
  QTemporaryDir thumbnails_;
};

}  // namespace solo_library
