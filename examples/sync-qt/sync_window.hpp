#pragma once

#include <QSortFilterProxyModel>
#include <QWidget>
#include <memory>
#include <solo/qt.hpp>
#include <vector>

#include "controller/sync_controller.hpp"
#include "file_table.hpp"
#include "filter_controller.hpp"

class QLayout;
class QTreeView;

namespace solo_sync {

/// Owns a sync and shows it. Deleting the window cancels whatever is left.
class SyncWindow : public QWidget {
 public:
  SyncWindow(solo::Loop& loop, std::unique_ptr<Transport> transport, std::size_t concurrency);
  ~SyncWindow() override;

  SyncController& controller() const { return *sync_; }

 private:
  QTreeView* make_list();
  QLayout* make_tools();
  QLayout* make_summary();
  std::vector<FileId> selected_files() const;

  solo::Owned<SyncController> sync_;
  solo::Owned<FilterController> filter_;
  FileTable files_;
  QSortFilterProxyModel shown_;
  QTreeView* list_;
};

}  // namespace solo_sync
