#include <QLabel>
#include <QQmlApplicationEngine>
#include <QTimer>
#include <QWindow>

#include "countdown.hpp"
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

TEST_F(QtTest, qml_binds_to_a_property_and_a_click_starts_a_job) {
  Countdown countdown(loop);
  QQmlApplicationEngine engine;
  engine.setInitialProperties({{"countdown", QVariant::fromValue(&countdown)}});
  engine.load(QUrl("qrc:/main.qml"));
  auto* window = qobject_cast<QWindow*>(engine.rootObjects().value(0));
  ASSERT_NE(window, nullptr);
  const auto text = [&] { return window->findChild<QObject*>("display")->property("text"); };
  EXPECT_EQ(text(), "Click to start");
  ASSERT_TRUE(QTest::qWaitForWindowExposed(window));
  QTest::mouseClick(window, Qt::LeftButton);
  run_until([&] { return text().toInt() > 0; });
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

TEST_F(QtTest, quitting_waits_for_the_cleanup_of_a_last_window_that_is_deleted_on_close) {
  auto* const window = new QLabel;
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->show();
  Counter& owned = solo::make_owned_by<Counter>(window, loop);
  solo::close_before_quit(owned.remote());
  owned.submit([&](Ctx ctx) -> Task<> {
    ctx.on_dispose([this]() -> Task<> {
      co_await solo::sleep(20ms);
      log("cleaned up");
    });
    QTimer::singleShot(0, window, &QWidget::close);
    co_await solo::sleep(1h);
  });
  QApplication::setQuitOnLastWindowClosed(true);
  QApplication::exec();
  QApplication::setQuitOnLastWindowClosed(false);
  EXPECT_EQ(log.take(), "cleaned up");
}

TEST_F(QtTest, quitting_waits_for_a_drain) {
  solo::close_before_quit(counter.remote());
  for (const char* name : {"first", "second"}) {
    counter->submit([this, name](Ctx) -> Task<> {
      co_await solo::sleep(5ms);
      log(name);
    });
  }
  QTimer::singleShot(0, &QCoreApplication::quit);
  QTimer::singleShot(1, &QCoreApplication::quit);
  EXPECT_EQ(QApplication::exec(), 0);
  EXPECT_EQ(log.take(), "first, second");
  EXPECT_TRUE(counter->is_finished());
}

}  // namespace objects_test
