#include <QDir>
#include <QQmlApplicationEngine>
#include <QQuickItem>
#include <QQuickWindow>
#include <QTemporaryDir>
#include <QTimer>

#include "library.hpp"
#include "qt/fixture.hpp"
#include "sample.hpp"

namespace library_test {

using namespace qt_fixture;
using namespace solo_library;

/// Delegates are children of their view only as items.
QQuickItem* find_item(QQuickItem* parent, const QString& name) {
  if (parent->objectName() == name) return parent;
  for (QQuickItem* child : parent->childItems()) {
    if (QQuickItem* const found = find_item(child, name)) return found;
  }
  return nullptr;
}

class LibraryTest : public QtTest {
 public:
  LibraryTest() { make_sample(folder.path(), 140); }

  void open() {
    engine.reset();
    library.emplace(folder.path(), folder.filePath("config/settings.json"));
    engine.emplace();
    engine->setInitialProperties({{"library", QVariant::fromValue(&*library)}});
    engine->load(QUrl("qrc:/library/Main.qml"));
    window = qobject_cast<QQuickWindow*>(engine->rootObjects().value(0));
    ASSERT_TRUE(window != nullptr && QTest::qWaitForWindowActive(window));
    run_until([this] { return !library->scanning(); });
    run();
  }
  static void quit() {
    QTimer::singleShot(0, &QCoreApplication::quit);
    QApplication::exec();
  }

  QQuickItem* item(const QString& name) {
    run_until([&] { return find_item(window->contentItem(), name) != nullptr; });
    return find_item(window->contentItem(), name);
  }
  QQuickItem* tile(PhotoId id) { return item("tile" + QString::number(id)); }
  void click(QQuickItem* target) {
    window->grabWindow();  // It lays the items out.
    QTest::mouseClick(window, Qt::LeftButton, {},
                      target->mapToScene(target->boundingRect().center()).toPoint());
  }
  void type(std::string_view text) {
    for (const char key : text) QTest::keyClick(window, key);
  }
  QObject* dialog(const char* name) { return window->findChild<QObject*>(name); }
  bool is_open(const char* name) { return dialog(name)->property("visible").toBool(); }
  void rename_current(const char* name) {
    click(item("rename"));
    item("newName")->setProperty("text", name);
    QTest::keyClick(window, Qt::Key_Return);
  }

  bool has_file(const QString& name) const { return QFile::exists(folder.filePath(name)); }
  void write_file(const QString& name, const QByteArray& bytes) const {
    QFile file(folder.filePath(name));
    ASSERT_TRUE(file.open(QIODevice::WriteOnly));
    file.write(bytes);
  }
  bool has_thumbnail(PhotoId id) const {
    return !library->controller().current_state()->photos.find(id)->thumbnail.isEmpty();
  }

  QTemporaryDir folder;
  std::optional<Library> library;
  std::optional<QQmlApplicationEngine> engine;
  QQuickWindow* window = nullptr;
};

TEST_F(LibraryTest, a_search_finds_photos_and_only_those_near_the_view_get_thumbnails) {
  open();
  run_until([this] { return has_thumbnail(0); });
  EXPECT_FALSE(has_thumbnail(138));
  click(item("search"));
  type("LAKE");
  EXPECT_EQ(library->photos()->rowCount(), 140);
  run_until([this] { return library->photos()->rowCount() == 20; });
  run_until([this] { return !tile(103)->property("thumbnail").toUrl().isEmpty(); });
  EXPECT_EQ(tile(103)->property("name"), "00104 lake.jpg");
}

TEST_F(LibraryTest, thumbnails_are_made_four_at_a_time_with_the_visible_ones_first) {
  struct Starts : solo::Observer {
    void on_start(const solo::AnyController& /*from*/, const solo::AnyJob& job) override {
      keys += to_string(job.key()) + " ";
    }
    std::string keys;
  };
  const auto photos = solo::make<LibraryController>(loop, folder.path());
  photos->scan();
  run();
  const auto starts = std::make_shared<Starts>();
  loop.set_observer(starts);
  std::size_t most = 0;
  const auto watch = solo::activity_of(*photos).subscribe(
      [&](const solo::Activity& now) { most = std::max(most, now.running); });
  for (PhotoId id = 0; id < 8; ++id) photos->want_thumbnail(id, id == 5);
  photos->want_thumbnail(7, true);
  photos->forget_thumbnail(1);
  run();
  EXPECT_EQ(starts->keys, "5 7 0 2 3 4 6 ");
  EXPECT_EQ(most, 4U);
}

TEST_F(LibraryTest, a_star_shows_at_once_is_saved_and_can_be_undone) {
  open();
  const QQuickItem* const second = tile(1);
  library->setStarred(1, true);
  EXPECT_EQ(second->property("starred"), true);
  EXPECT_TRUE(library->saving());
  click(find_item(tile(2), "star"));
  run();
  EXPECT_TRUE(has_file(".starred/00002 coast.jpg") && has_file(".starred/00003 dunes.jpg"));
  click(item("undo"));
  run();
  EXPECT_FALSE(has_file(".starred/00003 dunes.jpg") || tile(2)->property("starred").toBool());
  click(item("redo"));
  run();
  EXPECT_TRUE(has_file(".starred/00003 dunes.jpg"));
}

TEST_F(LibraryTest, an_edit_that_the_store_refuses_is_taken_back_and_the_next_one_stays) {
  write_file(".starred", "a file in the folder's place");
  open();
  library->setStarred(0, true);
  library->controller().rename(0, "<b>summit.jpg");
  run();
  EXPECT_EQ(tile(0)->property("starred"), false);
  EXPECT_EQ(tile(0)->property("name"), "<b>summit.jpg");
  EXPECT_TRUE(item("problem")->property("text").toString().startsWith("Could not save the star"));
  click(item("dismiss"));
  EXPECT_FALSE(item("problem")->isVisible());
}

TEST_F(LibraryTest, renaming_takes_the_star_along_and_replaces_no_file) {
  open();
  library->setStarred(1, true);
  click(tile(1));
  rename_current("00001 alps.jpg");
  run_until([this] { return !library->problem().isEmpty() && is_open("renaming"); });
  EXPECT_EQ(library->problem(), "There is a file called 00001 alps.jpg already");
  EXPECT_EQ(tile(1)->property("name"), "00002 coast.jpg");
  EXPECT_EQ(item("newName")->property("text"), "00001 alps.jpg");
  item("newName")->setProperty("text", "beach.jpg");
  QTest::keyClick(window, Qt::Key_Return);
  run();
  EXPECT_TRUE(has_file("beach.jpg") && has_file(".starred/beach.jpg"));
  library->undo();
  library->controller().rename(0, "../outside.jpg");
  run();
  EXPECT_TRUE(has_file("00002 coast.jpg") && has_file("00001 alps.jpg") && !has_file("beach.jpg"));
}

TEST_F(LibraryTest, a_photo_is_removed_only_if_the_user_agrees) {
  open();
  for (const char* answer : {"reject", "close", "accept"}) {
    EXPECT_EQ(library->total(), 140);
    click(item("remove"));
    run_until([this] { return is_open("removing"); });
    QMetaObject::invokeMethod(dialog("removing"), answer);
    run();
  }
  EXPECT_EQ(library->total(), 139);
  EXPECT_TRUE(has_file(".removed/00001 alps.jpg"));
}

TEST_F(LibraryTest, quitting_saves_the_edits_and_settings_and_the_next_run_has_them) {
  open();
  click(item("remove"));
  run_until([this] { return is_open("removing"); });
  for (PhotoId id = 0; id < 50; ++id) library->setStarred(id, true);
  library->setTileSize(200);
  library->type("alps");
  quit();
  open();
  EXPECT_EQ(library->total(), 140);
  EXPECT_EQ(library->tileSize(), 200);
  EXPECT_EQ(item("search")->property("text"), "alps");
  EXPECT_EQ(tile(49)->property("starred"), true);
}

TEST_F(LibraryTest, damaged_settings_get_a_message_and_are_not_overwritten) {
  QDir(folder.path()).mkdir("config");
  for (const QByteArray damaged : {R"({"search": "al)", R"({"search": "", "tileSize": 0})"}) {
    write_file("config/settings.json", damaged);
    open();
    EXPECT_TRUE(library->startProblem().contains("settings.json cannot be used"));
    library->setTileSize(200);
    quit();
    EXPECT_EQ(QFileInfo(folder.filePath("config/settings.json")).size(), damaged.size());
  }
}

}  // namespace library_test
