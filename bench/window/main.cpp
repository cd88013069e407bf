// usage: solo-bench-qt [rows|stall]. The windows are drawn off the screen, in software.
#include <QApplication>
#include <solo/qt.hpp>

#include "measures.hpp"

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_QUICK_BACKEND", "software");
  const QApplication application(argc, argv);
  const QString only = QApplication::arguments().value(1);
  solo::QtLoop loop;
  if (only != "stall") bench::measure_row_change();
  if (only != "rows") bench::measure_stall();
}
