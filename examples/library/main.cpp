#include <QCommandLineParser>
#include <QGuiApplication>
#include <QQmlApplicationEngine>
#include <QStandardPaths>
#include <QTemporaryDir>

#include "library.hpp"
#include "sample.hpp"

namespace {

int show_library(const QString& folder, const QString& settings) {
  solo::QtLoop loop;
  solo_library::Library library(folder, settings);
  QQmlApplicationEngine engine;
  engine.setInitialProperties({{"library", QVariant::fromValue(&library)}});
  engine.load(QUrl("qrc:/library/Main.qml"));
  return engine.rootObjects().empty() ? 1 : QGuiApplication::exec();
}

}  // namespace

int main(int argc, char** argv) {
  const QGuiApplication application(argc, argv);
  const QCommandLineOption settings(
      "settings", "The file of the settings.", "FILE",
      QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/settings.json");
  QCommandLineParser arguments;
  arguments.setApplicationDescription("Shows a folder of photos, or else 50,000 drawn ones.");
  arguments.addPositionalArgument("FOLDER", "The folder of image files.", "[FOLDER]");
  arguments.addOption(settings);
  arguments.addHelpOption();
  arguments.process(application);
  const QStringList folders = arguments.positionalArguments();
  if (folders.size() > 1) arguments.showHelp(2);

  try {
    if (!folders.empty()) return show_library(folders[0], arguments.value(settings));
    const QTemporaryDir sample;
    if (!sample.isValid()) throw solo_library::StoreError(sample.errorString());
    solo_library::make_sample(sample.path(), 50'000);
    return show_library(sample.path(), arguments.value(settings));
  } catch (const std::exception& error) {
    qCritical("solo-library: %s", error.what());
    return 2;
  }
}
