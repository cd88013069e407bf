// From the call that changes one row until a shown QTableView has been told.
#include <QCoreApplication>
#include <QStandardItemModel>
#include <QTableView>
#include <algorithm>
#include <cstdio>
#include <solo/qt.hpp>
#include <stdexcept>

#include "measures.hpp"

namespace bench {
namespace {

using Names = solo::Table<int, QString>;

constexpr int changes_per_round = 5'000;
constexpr int rounds = 15;

class NameList : public solo::Controller<Names> {
 public:
  NameList(solo::Init init, Names names) : Controller(init, std::move(names)) {}
  void rename(int id, const QString& name) {
    external_update([&](Names& names) { names.set(id, name); });
  }
};

/// The microseconds of one `rename(row, name)`, in the best round. The rows are spread over all.
template <class F>
double time_changes(QAbstractItemModel& model, F rename) {
  QTableView view;
  view.setModel(&model);
  view.show();
  int heard = 0;
  QObject::connect(&model, &QAbstractItemModel::dataChanged, &view, [&] { ++heard; });
  QStringList names;
  auto best = solo::Duration::max();
  for (int round = 0; round < rounds; ++round) {
    names.clear();
    for (int i = 0; i < changes_per_round; ++i) names << QString("%1 %2").arg(round).arg(i);
    QCoreApplication::processEvents();
    const int rows = model.rowCount();
    const solo::TimePoint start = solo::Clock::now();
    for (int i = 0; i < changes_per_round; ++i) rename(i * 7919 % rows, names.at(i));
    best = std::min(best, solo::Clock::now() - start);
  }
  if (heard != rounds * changes_per_round) throw std::logic_error("a change was not announced");
  return std::chrono::duration<double, std::micro>(best).count() / changes_per_round;
}

double time_table_model(int rows) {
  Names names;
  for (int id = 0; id < rows; ++id) names.set(id, QString::number(id));
  const auto list = solo::make<NameList>(solo::QtLoop::current(), std::move(names));
  solo::TableModel model(solo::select(*list, std::identity()));
  model.add_column("Name", std::identity());
  return time_changes(model, [&](int id, const QString& name) { list->rename(id, name); });
}

double time_standard_model(int rows) {
  QStandardItemModel model;
  for (int row = 0; row < rows; ++row) model.appendRow(new QStandardItem(QString::number(row)));
  return time_changes(model, [&](int row, const QString& name) { model.item(row)->setText(name); });
}

}  // namespace

void measure_row_change() {
  std::printf("| One changed row of | solo::TableModel | QStandardItemModel |\n|---|---|---|\n");
  for (const int rows : {500, 50'000}) {
    const double ours = time_table_model(rows);
    std::printf("| %d | %.2f µs | %.2f µs |\n", rows, ours, time_standard_model(rows));
  }
  std::printf("\n");
}

}  // namespace bench
