#pragma once

#include <QObject>
#include <QSortFilterProxyModel>
#include <solo/qt.hpp>

#include "library_controller.hpp"
#include "settings_controller.hpp"

namespace solo_library {

/// What the QML sees of the two controllers.
class Library : public QObject {
  Q_OBJECT
  Q_PROPERTY(QAbstractItemModel* photos READ photos CONSTANT)
  SOLO_PROPERTY(int, total)
  SOLO_PROPERTY(bool, scanning)
  SOLO_PROPERTY(bool, saving)
  SOLO_PROPERTY(QString, problem)
  SOLO_PROPERTY(QString, startProblem)
  SOLO_PROPERTY(QString, undoText)
  SOLO_PROPERTY(QString, redoText)
  SOLO_PROPERTY(QString, search)
  SOLO_PROPERTY(int, tileSize)

 public:
  /// Begins to read the folder and the settings, and saves those when the application quits.
  Library(const QString& folder, const QString& settings_path);

  QAbstractItemModel* photos() { return &found_; }
  LibraryController& controller() const { return *library_; }

  Q_INVOKABLE void setStarred(int id, bool starred) { library_->set_starred(id, starred); }
  Q_INVOKABLE solo::JobObject* rename(int id, const QString& name) {
    return solo::to_qml(library_->rename(id, name));
  }
  Q_INVOKABLE void remove(int id, QObject* dialog) { library_->remove_if_confirmed(id, dialog); }
  Q_INVOKABLE void undo() { library_->history().undo(); }
  Q_INVOKABLE void redo() { library_->history().redo(); }
  Q_INVOKABLE void dismissProblem() { library_->dismiss_problem(); }
  Q_INVOKABLE void wantThumbnail(int id, bool visible) { library_->want_thumbnail(id, visible); }
  Q_INVOKABLE void forgetThumbnail(int id) { library_->forget_thumbnail(id); }
  Q_INVOKABLE void type(const QString& text) { settings_->type(text); }
  Q_INVOKABLE void setTileSize(int size) { settings_->set_tile_size(size); }

 private:
  void follow_controllers();
  void filter(const QString& text);

  solo::Owned<LibraryController> library_;
  solo::Owned<SettingsController> settings_;
  solo::TableModel<PhotoId, Photo> model_;
  QSortFilterProxyModel found_;
};

}  // namespace solo_library
