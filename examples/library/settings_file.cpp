#include "settings_file.hpp"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>

#include "store_error.hpp"

namespace solo_library {

Settings read_settings(const QString& path) {
  const auto unusable = [&](const QString& why) {
    return StoreError("The settings in " + path + " cannot be used: " + why +
                      ". The file is left as it is, and changes will not be saved.");
  };
  QFile file(path);
  if (!file.exists()) return {};
  if (!file.open(QIODevice::ReadOnly)) throw unusable(file.errorString());
  QJsonParseError syntax;
  const QJsonObject saved = QJsonDocument::fromJson(file.readAll(), &syntax).object();
  if (syntax.error != QJsonParseError::NoError) throw unusable(syntax.errorString());
  const int size = saved["tileSize"].toInt();
  if (!saved["search"].isString()) throw unusable("\"search\" is not a text");
  if (size < Settings::smallest_tile || size > Settings::largest_tile) {
    throw unusable("\"tileSize\" is not a size that a tile can have");
  }
  return {saved["search"].toString(), size};
}

void write_settings(const QString& path, const Settings& settings) {
  const QJsonObject saved{{"search", settings.search}, {"tileSize", settings.tile_size}};
  QDir().mkpath(QFileInfo(path).path());
  QSaveFile file(path);
  if (file.open(QIODevice::WriteOnly)) file.write(QJsonDocument(saved).toJson());
  if (!file.commit()) throw StoreError("Could not save " + path + ": " + file.errorString());
}

}  // namespace solo_library
