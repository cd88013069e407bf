#include <QGuiApplication>
#include <QQmlApplicationEngine>

#include "countdown.hpp"

int main(int argc, char** argv) {
  const QGuiApplication application(argc, argv);
  solo::QtLoop loop;
  qmlRegisterType<Countdown>("Countdown", 1, 0, "Countdown");

  QQmlApplicationEngine engine(QUrl("qrc:/main.qml"));
  return engine.rootObjects().empty() ? 1 : QGuiApplication::exec();
}
