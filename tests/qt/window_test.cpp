#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeView>

#include "qt/fixture.hpp"
#include "sync_window.hpp"

namespace window_test {

using namespace qt_fixture;
using namespace solo_sync;

/// Sends half of each file, and the rest when the test says so.
class HeldTransport : public Transport {
 public:
  HeldTransport(solo::Channel<bool> verdicts, support::Log& log)
      : verdicts_(std::move(verdicts)), log_(log) {}

  Task<> send(solo::JobContext ctx, const Entry& entry, const Progress& progress) override {
    ctx.on_discard([this, &entry] { log_("removed " + entry.path); });
    co_await progress(entry.size / 2);
    if (!*co_await verdicts_.stream().next()) throw support::Boom("disk full");
  }

 private:
  solo::Channel<bool> verdicts_;
  support::Log& log_;
};

class WindowTest : public QtTest {
 public:
  WindowTest() {
    for (const char* path : {"notes.txt", "Photo 1.jpg", "photo 2.jpg"}) {
      window->controller().add({.path = path, .size = 2048});
    }
    window->show();
    run();
  }
  void TearDown() override {
    window.reset();
    run();
    log.take();
  }

  template <class W>
  W* find(const char* name = nullptr) {
    return window->findChild<W*>(name);
  }
  void click(const char* button) {
    QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton);
    run();
  }
  void click_row(int row) {
    auto* list = find<QTreeView>();
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                      list->visualRect(list->model()->index(row, 0)).center());
  }
  void finish_file(bool succeeds) {
    verdicts.send(succeeds);
    run();
  }
  std::string column(FileTable::Column which) {
    const QAbstractItemModel& model = *find<QTreeView>()->model();
    QStringList cells;
    for (int row = 0; row < model.rowCount(); ++row)
      cells << model.index(row, which).data().toString();
    return cells.join(", ").toStdString();
  }

  solo::Channel<bool> verdicts;
  std::unique_ptr<SyncWindow> window =
      std::make_unique<SyncWindow>(loop, std::make_unique<HeldTransport>(verdicts, log), 1);
};

TEST_F(WindowTest, shows_progress_and_pauses) {
  EXPECT_EQ(column(FileTable::progress), "50, 0, 0");
  click("pause");
  EXPECT_EQ(find<QPushButton>("pause")->text(), "Res&ume");
  finish_file(true);
  EXPECT_EQ(column(FileTable::status), "Copied, Waiting, Waiting");
  EXPECT_EQ(find<QProgressBar>()->value(), 33);
  click("pause");
  EXPECT_EQ(column(FileTable::status), "Copied, Copying, Waiting");
}

TEST_F(WindowTest, cancels_and_retries_the_selected_file) {
  EXPECT_FALSE(find<QPushButton>("cancel")->isEnabled());
  click_row(0);
  EXPECT_FALSE(find<QPushButton>("retry")->isEnabled());
  click("cancel");
  run_until([this] { return find<QPushButton>("retry")->isEnabled(); });
  finish_file(false);
  EXPECT_EQ(column(FileTable::status), "Cancelled, Failed: disk full, Copying");
  EXPECT_EQ(find<QLabel>("summary")->text(), "0 of 3 copied, 1 failed, 1 cancelled");
  QTest::keyClick(find<QTreeView>(), Qt::Key_Down, Qt::ShiftModifier);
  click("retry");
  for (int i = 0; i < 3; ++i) finish_file(true);
  EXPECT_EQ(find<QLabel>("summary")->text(), "3 of 3 copied");
  EXPECT_EQ(log.take(), "removed notes.txt, removed Photo 1.jpg");
}

TEST_F(WindowTest, filters_once_the_typing_has_stopped) {
  QTest::keyClicks(find<QLineEdit>(), "photo");
  EXPECT_EQ(column(FileTable::path), "notes.txt, Photo 1.jpg, photo 2.jpg");
  run();
  EXPECT_EQ(column(FileTable::path), "Photo 1.jpg, photo 2.jpg");
  click_row(0);
  click("cancel");
  EXPECT_EQ(column(FileTable::status), "Cancelled, Waiting");
}

TEST_F(WindowTest, F_1_deleting_it_mid_copy_still_cleans_up) {
  click_row(0);
  QTest::keyClicks(find<QLineEdit>(), "x");
  window.reset();
  run();
  EXPECT_EQ(log.take(), "removed notes.txt");
}

}  // namespace window_test
