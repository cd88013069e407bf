#include <QQmlApplicationEngine>
#include <QQmlComponent>
#include <QWindow>

#include "countdown.hpp"
#include "qt/fixture.hpp"

namespace qml_test {

using namespace qt_fixture;

class QmlTest : public QtTest {
 public:
  QmlTest() { qmlRegisterType<Countdown>("Countdown", 1, 0, "Countdown"); }

  /// Runs a script in which `job` is this one, and `heard` a list.
  template <class T>
  void script(const solo::Job<T>& job, const char* text) {
    const QJSValue heard = engine->newArray();
    engine->globalObject().setProperty("heard", heard);
    const QJSValue result = engine->evaluate(QString("(function (job) { %1 })").arg(text))
                                .call({engine->newQObject(solo::to_qml(job))});
    EXPECT_FALSE(result.isError()) << result.toString().toStdString();
    engine->collectGarbage();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }
  std::string heard() {
    run();
    // Each link of a chain of promises takes an event.
    for (int link = 0; link < 4; ++link) QCoreApplication::processEvents();
    return engine->evaluate("heard.join(', ')").toString().toStdString();
  }
  solo::Job<std::string> greet(bool fails = false) {
    return solo::spawn(loop, [fails](solo::JobContext) -> Task<std::string> {
      co_await solo::sleep(5ms);
      if (fails) throw support::Boom();
      co_return "été";
    });
  }

  std::optional<QQmlApplicationEngine> engine{std::in_place};
};

TEST_F(QmlTest, a_type_that_qml_makes_finds_the_loop_and_a_click_starts_its_job) {
  engine->load(QUrl("qrc:/main.qml"));
  auto* window = qobject_cast<QWindow*>(engine->rootObjects().value(0));
  ASSERT_NE(window, nullptr);
  const auto text = [&] { return window->findChild<QObject*>("display")->property("text"); };
  EXPECT_EQ(text(), "Click to start");
  ASSERT_TRUE(QTest::qWaitForWindowExposed(window));
  QTest::mouseClick(window, Qt::LeftButton);
  run_until([&] { return text().toInt() > 0; });
}

TEST_F(QmlTest, a_property_follows_its_selection_and_cannot_be_written) {
  Countdown countdown;
  QProperty<int> twice([&] { return 2 * countdown.remaining(); });
  QObject::connect(&countdown, &Countdown::remainingChanged, &countdown,
                   [&] { log(std::to_string(twice)); });
  delete countdown.start(60);
  run_until([&] { return twice == 120; });
  EXPECT_EQ(log.take(), "120");

  EXPECT_TRUE(countdown.remainingBindable().isReadOnly());
  EXPECT_FALSE(countdown.setProperty("remaining", 1));
  QQmlComponent writer(&*engine);
  writer.setData("import Countdown\nCountdown { remaining: 1 }", {});
  EXPECT_TRUE(writer.errorString().contains("read-only"));
}

TEST_F(QmlTest, a_property_converts_and_can_follow_another_source) {
  const auto other = solo::make<Counter>(loop);
  const auto spell = [](int number) { return QString::number(number); };
  solo::Property<QString> text;
  text.follow(solo::select(*counter, std::identity()), spell);
  counter->set(1);
  EXPECT_EQ(text.value(), "1");
  text.follow(solo::select(*other, std::identity()), spell);
  counter->set(2);
  EXPECT_EQ(text.value(), "0");
}

TEST_F(QmlTest, a_job_object_tells_each_status) {
  const solo::Channel<int> gate;
  const auto job = counter->submit([&](Ctx) -> Task<> { co_await gate.stream().next(); });
  const std::unique_ptr<solo::JobObject> object(solo::to_qml(job));
  std::string shown = object->status().toStdString();
  QObject::connect(object.get(), &solo::JobObject::statusChanged, object.get(),
                   [&] { shown += " " + object->status().toStdString(); });
  run_until([&] { return shown == "queued running"; });
  object->cancel();
  run();
  EXPECT_EQ(shown, "queued running cancelled");
  EXPECT_EQ(object->error(), "Cancelled(manual)");
}

TEST_F(QmlTest, a_job_is_a_promise_also_when_nothing_refers_to_it) {
  script(greet(), "job.then(text => text + '!').then(text => heard.push(text, job.status))");
  EXPECT_EQ(heard(), "été!, done");
  script(greet(), "job.then(null, error => heard.push(error.cancelled)); job.cancel()");
  EXPECT_EQ(heard(), "true");
}

TEST_F(QmlTest, a_failure_goes_to_the_chains_handler_or_else_is_reported) {
  script(greet(true), "job.then(() => {}).catch(error => heard.push(error.message))");
  EXPECT_EQ(heard(), "boom");
  EXPECT_EQ(log.take(), "");
  script(greet(true), "job.then(() => heard.push('done'))");
  EXPECT_EQ(heard(), "");
  EXPECT_EQ(log.take(), "uncaught error: boom");
}

TEST_F(QmlTest, a_job_may_outlive_the_engine_that_waits_for_it) {
  const auto job = greet();
  script(job, "job.then(() => heard.push('done'))");
  engine.reset();
  run();
  EXPECT_EQ(job.outcome_text(), "Done(été)");
}

}  // namespace qml_test
