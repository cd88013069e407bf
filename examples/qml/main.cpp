#include <QGuiApplication>
#include <QQmlApplicationEngine>

#include "countdown.hpp"

int main(int argc, char** argv) {
  const QGuiApplication application(argc, argv);
  solo::QtLoop loop;
  Countdown countdown(loop);

  QQmlApplicationEngine engine;
  engine.setInitialProperties({{"countdown", QVariant::fromValue(&countdown)}});
  engine.load(QUrl("qrc:/main.qml"));
  return engine.rootObjects().empty() ? 1 : QGuiApplication::exec();
}
