#include <QLabel>
#include <QLineEdit>
#include <QThread>
#include <QTimer>
#include <atomic>

#include "qt/fixture.hpp"

namespace objects_test {

using namespace qt_fixture;

TEST_F(QtTest, a_selection_drives_a_widget_until_that_is_deleted) {
  int selections = 0;
  const auto tens = solo::select(*counter, [&](int value) {
    ++selections;
    return QString::number(value / 10);
  });
  auto by_method = std::make_unique<QLabel>();
  auto by_name = std::make_unique<QLabel>();
  solo::bind(tens, by_method.get(), &QLabel::setText);
  solo::bind(tens, by_name.get(), "text");
  EXPECT_EQ(by_method->text(), "0");
  counter->set(25);
  EXPECT_EQ(by_method->text() + by_name->text(), "22");
  EXPECT_THROW(solo::bind(tens, by_name.get(), "txet"), solo::ArgumentError);

  by_method.reset();
  by_name.reset();
  selections = 0;
  counter->set(35);
  EXPECT_EQ(selections, 0);
}

TEST(Qt, strings_are_text_keys) {
  EXPECT_EQ(solo::Key(QString("été")), solo::Key("été"));
  EXPECT_EQ(solo::Key(QByteArray("a")), solo::Key(QLatin1String("a")));
  EXPECT_NE(solo::Key(QString("a")), solo::Key(QString("b")));
  EXPECT_EQ(to_string(solo::Key{1, QString("x")}), "(1, x)");
}

TEST_F(QtTest, F_1_a_window_is_deleted_while_its_job_waits) {
  QTimer server;
  auto window = std::make_unique<QLabel>();
  Counter& owned = solo::make_owned_by<Counter>(window.get(), loop);
  owned.subscribe(log.note("listener")).detach();
  const auto body = [&, label = window.get()](Ctx ctx) -> Task<> {
    const support::Tracked local(log, "local");
    co_await solo::next_signal(&server, &QObject::objectNameChanged);
    label->setText("replied");
    ctx.set_state(1);
  };
  const std::array jobs{owned.submit(body), owned.submit(body), owned.submit(body)};
  run_until([&] { return jobs[0].is_running(); });
  window.reset();
  server.setObjectName("late reply");
  run();
  EXPECT_EQ(log.take(), "~local");
  for (const auto& job : jobs) EXPECT_EQ(job.outcome_text(), "Cancelled(closed)");
}

TEST_F(QtTest, disconnecting_an_objects_signals_ends_neither_its_binding_nor_its_controller) {
  auto label = std::make_unique<QLabel>();
  Counter& owned = solo::make_owned_by<Counter>(label.get(), loop);
  solo::bind(solo::select(owned, std::identity()), label.get(), "indent");
  const auto job = owned.submit([](Ctx) -> Task<> { co_await solo::sleep(1h); });
  label->disconnect();
  ASSERT_FALSE(job.is_finished());
  owned.set(7);
  EXPECT_EQ(label->indent(), 7);
  label.reset();
  EXPECT_EQ(job.outcome_text(), "Cancelled(closed)");
}

TEST_F(QtTest, deleting_an_objects_children_ends_neither_its_binding_nor_its_controller) {
  auto label = std::make_unique<QLabel>();
  Counter& owned = solo::make_owned_by<Counter>(label.get(), loop);
  solo::bind(solo::select(owned, std::identity()), label.get(), "indent");
  qDeleteAll(QObjectList(label->children()));
  EXPECT_FALSE(owned.is_closed());
  owned.set(7);
  EXPECT_EQ(label->indent(), 7);
}

TEST_F(QtTest, a_binding_does_not_call_a_half_destroyed_window) {
  struct Window : QWidget {
    void show_number(int number) { *shown = number; }
    std::unique_ptr<int> shown = std::make_unique<int>();
  };
  auto window = std::make_unique<Window>();
  const auto number = solo::select(*counter, std::identity());
  solo::bind(number, window.get(), &Window::show_number);
  solo::bind(number, window.get(), [&](int value) { log(std::to_string(value)); });
  solo::bind(number, static_cast<QWidget*>(window.get()), [&](int) { log("as a widget"); });
  // It commits when it loses the focus, inside ~QWidget.
  auto* const edit = new QLineEdit(window.get());
  QObject::connect(edit, &QLineEdit::editingFinished, edit, [&] { counter->set(1); });
  window->show();
  window->activateWindow();
  edit->setFocus();
  run_until([&] { return edit->hasFocus(); });
  QTest::keyClick(edit, Qt::Key_A);
  window.reset();
  EXPECT_EQ(*counter->current_state(), 1);
  EXPECT_EQ(log.take(), "0, as a widget");
}

TEST_F(QtTest, a_binding_follows_its_target_to_another_thread) {
  QThread thread;
  auto* const target = new QObject;
  std::atomic<int> shown = -1;
  solo::bind(solo::select(*counter, std::identity()), target, [&](int value) {
    EXPECT_EQ(QThread::currentThread(), target->thread());
    EXPECT_GT(value, shown.exchange(value));
  });
  target->moveToThread(&thread);
  thread.start();
  for (int value = 1; value <= 100; ++value) counter->set(value);
  run_until([&] { return shown == 100; });
  target->deleteLater();
  for (int value = 101; value <= 200; ++value) counter->set(value);
  thread.quit();
  thread.wait();
  counter->set(0);
}

struct Counted {
  friend bool operator==(const Counted& a, const Counted& b) {
    ++comparisons;
    return a.id == b.id;
  }
  friend std::size_t qHash(const Counted& key, std::size_t seed = 0) {
    return ::qHash(key.id, seed);
  }
  static inline int comparisons = 0;
  int id;
};

TEST_F(QtTest, keys_are_hashed_by_qhash) {
  EXPECT_EQ(solo::Key(QUrl("file:///a")).hash(), qHash(QUrl("file:///a")));
  EXPECT_EQ(solo::Key(QStringList{"a"}).hash(), qHash(QStringList{"a"}));
  EXPECT_EQ(solo::Key(QVariantList{1}), solo::Key(QVariantList{1}));
  const solo::Key first = Counted{0};
  for (int id = 1; id < 100; ++id) EXPECT_NE(solo::Key(Counted{id}), first);
  EXPECT_EQ(Counted::comparisons, 0);
}

TEST_F(QtTest, a_qstring_describes_a_job_and_qdebug_prints_a_value) {
  const auto size = [](solo::JobContext) { return QSize(3, 4); };
  const auto called = solo::spawn(loop, {.describe = [] { return QString("été"); }}, size);
  const auto given = solo::spawn(loop, {.key = QPoint(1, 2), .describe = QString("as is")}, size);
  run();
  EXPECT_EQ(to_string(called), "Job(été)");
  EXPECT_EQ(to_string(given), "Job(QPoint(1,2): as is)");
  EXPECT_EQ(given.outcome_text(), "Done(QSize(3, 4))");
}

}  // namespace objects_test
