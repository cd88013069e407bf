#include "library.hpp"

#include <QCoreApplication>

namespace solo_library {
namespace {

QString failures_of(const solo::JobStatus& scan, const solo::JobStatus& load) {
  QStringList failures;
  for (const solo::JobStatus* status : {&scan, &load}) {
    if (status->failure) failures << QString::fromStdString(status->message());
  }
  return failures.join('\n');
}

}  // namespace

Library::Library(const QString& folder, const QString& settings_path)
    : library_(solo::make<LibraryController>(solo::QtLoop::current(), folder)),
      settings_(solo::make<SettingsController>(solo::QtLoop::current(), settings_path)),
      model_(library_->shown()) {
  model_.add_role("photoId", [](PhotoId id, const Photo& /*photo*/) { return id; });
  model_.add_role("starred", &Photo::starred);
  model_.add_role("thumbnail", &Photo::thumbnail);
  found_.setFilterRole(model_.add_role("name", &Photo::name));
  found_.setFilterCaseSensitivity(Qt::CaseInsensitive);
  follow_controllers();
  library_->scan();
  settings_->load();

  // [quit]
  connect(qApp, &QCoreApplication::aboutToQuit, this, [this] { settings_->save(); });
  solo::close_before_quit(library_.remote());
  solo::close_before_quit(settings_.remote());
  // [/quit]
}

void Library::follow_controllers() {
  // [follow]
  const auto scan = solo::status_of(*library_, LibraryController::Op::scan);
  const auto load = solo::status_of(*settings_, SettingsController::Op::load);
  scanning_.follow(scan, &solo::JobStatus::is_busy);
  saving_.follow(solo::status_of(*library_, LibraryController::Op::edit),
                 &solo::JobStatus::is_busy);
  startProblem_.follow(solo::combine(failures_of, scan, load));
  problem_.follow(solo::select(*library_, &State::problem));
  // [/follow]
  total_.follow(library_->shown(), [](const Photos& all) { return static_cast<int>(all.size()); });

  const auto history = library_->history().state();
  undoText_.follow(history, [](auto& steps) { return QString::fromStdString(steps.undo_text()); });
  redoText_.follow(history, [](auto& steps) { return QString::fromStdString(steps.redo_text()); });

  const auto search = solo::select(*settings_, &Settings::search);
  search_.follow(search);
  solo::bind(search, this, &Library::filter);
  tileSize_.follow(solo::select(*settings_, &Settings::tile_size));
}

// A proxy that has rows takes them out run by run, and does work for all of them at each run.
void Library::filter(const QString& text) {
  found_.setSourceModel(nullptr);
  found_.setFilterFixedString(text);
  found_.setSourceModel(&model_);
}

}  // namespace solo_library
