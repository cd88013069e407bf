#include "sync_window.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <QTreeView>
#include <algorithm>
#include <functional>

namespace solo_sync {
namespace {

int percent_done(const State& state) { return static_cast<int>(state.totals.fraction() * 100); }

QString summary_of(const State& state) {
  const Totals& totals = state.totals;
  QString text = QString("%1 of %2 copied").arg(totals.copied).arg(totals.files);
  if (totals.failed != 0) text += QString(", %1 failed").arg(totals.failed);
  if (totals.cancelled != 0) text += QString(", %1 cancelled").arg(totals.cancelled);
  return text;
}

QString pause_label(const State& state) { return state.paused ? "Res&ume" : "&Pause"; }

template <class W>
W* add(QLayout* layout, const char* name) {
  auto* widget = new W;
  widget->setObjectName(name);
  layout->addWidget(widget);
  return widget;
}

}  // namespace

SyncWindow::SyncWindow(solo::Loop& loop, std::unique_ptr<Transport> transport,
                       std::size_t concurrency)
    : sync_(solo::make<SyncController>(loop, std::move(transport), Settings{concurrency})),
      filter_(solo::make<FilterController>(loop)),
      files_(*sync_),
      list_(make_list()) {
  auto* column = new QVBoxLayout(this);
  column->addLayout(make_tools());
  column->addWidget(list_);
  column->addLayout(make_summary());
  setWindowTitle("solo-sync");
  resize(860, 460);
}

// The list's signals lead to members, which go before a widget's children do.
SyncWindow::~SyncWindow() { delete list_; }

QTreeView* SyncWindow::make_list() {
  shown_.setSourceModel(&files_);
  shown_.setFilterCaseSensitivity(Qt::CaseInsensitive);
  auto* list = new QTreeView;
  list->setModel(&shown_);
  list->setItemDelegateForColumn(FileTable::progress, new ProgressDelegate(list));
  list->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list->setRootIsDecorated(false);
  list->setUniformRowHeights(true);
  list->setAlternatingRowColors(true);
  list->setStyleSheet("QTreeView::item { padding: 4px }");
  list->setColumnWidth(FileTable::path, 290);
  list->setColumnWidth(FileTable::progress, 170);
  return list;
}

QLayout* SyncWindow::make_tools() {
  auto* row = new QHBoxLayout;
  auto* search = add<QLineEdit>(row, "filter");
  search->setPlaceholderText("Filter by name");
  search->setClearButtonEnabled(true);
  connect(search, &QLineEdit::textChanged, this,
          [this](const QString& text) { filter_->type(text); });
  solo::bind(solo::select(*filter_, std::identity()), &shown_,
             &QSortFilterProxyModel::setFilterFixedString);

  auto* pause = add<QPushButton>(row, "pause");
  solo::bind(solo::select(*sync_, pause_label), pause, "text");
  connect(pause, &QPushButton::clicked, this,
          [this] { sync_->set_paused(!sync_->current_state()->paused); });

  // Going through a large selection is slow, so it is not done for every change of a file.
  auto* changed = new QTimer(list_);
  changed->setSingleShot(true);
  connect(&shown_, &QAbstractItemModel::dataChanged, changed, [changed] {
    if (!changed->isActive()) changed->start(100);
  });

  // Each of these acts on the selected files, and is enabled if it applies to any of them.
  const auto add_command = [&](const char* name, const char* label,
                               void (SyncController::*command)(FileId),
                               bool (*applies)(const FileStatus&)) {
    auto* button = add<QPushButton>(row, name);
    button->setText(label);
    button->setEnabled(false);
    connect(button, &QPushButton::clicked, this, [this, command] {
      for (const FileId id : selected_files()) std::invoke(command, *sync_, id);
    });
    const auto review = [this, button, applies] {
      button->setEnabled(std::ranges::any_of(selected_files(),
                                             [&](FileId id) { return applies(sync_->file(id)); }));
    };
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, list_, review);
    connect(changed, &QTimer::timeout, list_, review);
  };
  add_command("cancel", "&Cancel", &SyncController::cancel,
              [](const FileStatus& file) { return !file.is_over(); });
  add_command("retry", "&Retry", &SyncController::retry,
              [](const FileStatus& file) { return file.is_over() && file.phase != Phase::copied; });
  return row;
}

QLayout* SyncWindow::make_summary() {
  auto* row = new QHBoxLayout;
  auto* bar = add<QProgressBar>(row, "total");
  auto* label = add<QLabel>(row, "summary");
  // [bind]
  solo::bind(solo::select(*sync_, percent_done), bar, &QProgressBar::setValue);
  solo::bind(solo::select(*sync_, summary_of), label, &QLabel::setText);
  // [/bind]
  return row;
}

std::vector<FileId> SyncWindow::selected_files() const {
  std::vector<FileId> ids;
  for (const QModelIndex& row : list_->selectionModel()->selectedRows()) {
    ids.push_back(files_.entry(row).id);
  }
  return ids;
}

}  // namespace solo_sync
