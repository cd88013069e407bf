#pragma once

#include <QString>
#include <QUrl>
#include <solo/view/table.hpp>

namespace solo_library {

/// It stays the same when the photo is renamed.
using PhotoId = int;

struct Photo {
  /// Of its file.
  QString name;
  bool starred = false;
  /// Empty until one has been made.
  QUrl thumbnail{};

  bool operator==(const Photo&) const = default;
};

using Photos = solo::Table<PhotoId, Photo>;

}  // namespace solo_library
