#include <QCloseEvent>
#include <QLabel>
#include <QMessageBox>
#include <QThread>
#include <QTimer>
#include <future>

#include "qt/fixture.hpp"

namespace quit_test {

using namespace qt_fixture;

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

class QuitTest : public QtTest {
 public:
  /// A job that takes a moment, and then logs.
  void submit_slow(Counter& controller, const char* name) {
    controller.submit([this, name](Ctx) -> Task<> {
      co_await solo::sleep(10ms);
      log(name);
    });
  }
  static int quit_soon() {
    QTimer::singleShot(0, &QCoreApplication::quit);
    return QApplication::exec();
  }
};

TEST_F(QuitTest, a_refused_quit_leaves_the_controller_open) {
  struct Stubborn : QWidget {
    void closeEvent(QCloseEvent* event) override { event->ignore(); }
  } window;
  window.show();
  solo::close_before_quit(counter.remote());
  counter->submit([&](Ctx) -> Task<> {
    QCoreApplication::quit();
    co_await solo::sleep(10ms);
    log(counter->is_closed() ? "closed" : "open");
    submit_slow(*counter, "drained at exit");
    QCoreApplication::exit(3);
  });
  EXPECT_EQ(QApplication::exec(), 3);
  EXPECT_EQ(log.take(), "open, drained at exit");
  EXPECT_TRUE(solo::finish_quitting());
}

TEST_F(QuitTest, an_open_dialog_does_not_hold_up_quit) {
  for (const bool blocks : {false, true}) {
    QWidget window;
    window.show();
    counter = solo::make<Counter>(loop);
    solo::close_before_quit(counter.remote());
    counter->submit([&](Ctx) -> Task<> {
      QMessageBox box(QMessageBox::Question, "", "?", QMessageBox::Yes | QMessageBox::No, &window);
      QTimer::singleShot(0, &QCoreApplication::quit);
      if (blocks) {
        box.exec();
      } else {
        box.open();
        co_await solo::next_signal(&box, &QDialog::finished);
      }
      co_await solo::sleep(1ms);
      log("dismissed");
    });
    QApplication::exec();
    EXPECT_EQ(log.take(), "dismissed");
  }
}

TEST_F(QuitTest, a_job_that_drains_can_use_another_controller_whatever_their_order) {
  for (const bool settings_first : {false, true}) {
    const auto library = solo::make<Counter>(loop);
    const auto settings = solo::make<Counter>(loop);
    solo::close_before_quit((settings_first ? settings : library).remote());
    solo::close_before_quit((settings_first ? library : settings).remote());
    library->submit([&](Ctx) -> Task<> {
      co_await solo::sleep(20ms);
      submit_slow(*settings, "saved");
    });
    quit_soon();
    EXPECT_EQ(log.take(), "saved");
    EXPECT_TRUE(library->is_finished() && settings->is_finished());
  }
}

TEST_F(QuitTest, a_flush_does_not_wait_for_a_debounce_and_can_use_another_controller) {
  struct Autosave : solo::Controller<int> {
    Autosave(solo::Init init, const solo::Callback<void()>& save)
        : Controller(init, 0),
          edits(collect<int>({.timing = solo::debounce(1h)},
                             [save](Context<>, const std::vector<int>&) { save(); })) {}
    solo::Accumulator<int> edits;
  };
  const auto document = solo::make<Autosave>(loop, [&] { submit_slow(*counter, "saved"); });
  solo::close_before_quit(counter.remote());
  solo::close_before_quit(document.remote(), solo::CloseMode::flush);
  document->edits.add(1);
  quit_soon();
  EXPECT_EQ(log.take(), "saved");
}

TEST_F(QuitTest, a_controller_that_keeps_itself_busy_does_not_hold_up_the_others) {
  const auto other = solo::make<Counter>(loop);
  solo::close_before_quit(counter.remote());
  solo::close_before_quit(other.remote());
  solo::Callback<Task<>(Ctx)> poll;
  poll = [&](Ctx) -> Task<> {
    co_await solo::sleep(1ms);
    counter->submit(poll);
  };
  counter->submit(poll);
  quit_soon();
  EXPECT_TRUE(solo::finish_quitting());
}

TEST_F(QuitTest, a_slot_of_about_to_quit_can_still_enqueue) {
  solo::close_before_quit(counter.remote());
  const QObject context;
  QObject::connect(qApp, &QCoreApplication::aboutToQuit, &context,
                   [&] { submit_slow(*counter, "saved"); });
  quit_soon();
  EXPECT_EQ(log.take(), "saved");
}

TEST_F(QuitTest, a_window_that_the_quit_closes_is_deleted_after_its_drain) {
  const QPointer window = new QLabel;
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->show();
  Counter& owned = solo::make_owned_by<Counter>(window, loop);
  solo::close_before_quit(owned.remote());
  submit_slow(owned, "first");
  submit_slow(owned, "second");
  quit_soon();
  EXPECT_EQ(log.take(), "first, second");
  EXPECT_FALSE(window);
}

TEST_F(QuitTest, what_outlasts_the_limit_is_reported_and_cancelled) {
  solo::close_before_quit(counter.remote(), solo::CloseMode::drain, 200ms);
  const auto job = start([](Ctx) -> Task<> { co_await solo::sleep(1h); });
  quit_soon();
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(closed)");
  EXPECT_TRUE(log.take().starts_with("quitting ran out of time, and cancels what Counter still"));
  EXPECT_FALSE(solo::finish_quitting());
}

TEST_F(QuitTest, a_job_that_cannot_be_stopped_is_left_behind) {
  const solo::Channel<int> gate;
  solo::close_before_quit(counter.remote(), solo::CloseMode::cancel, 5ms);
  start([&](Ctx ctx) -> Task<> { co_await ctx.join(gate.stream().next()); });
  EXPECT_FALSE(solo::finish_quitting());
  gate.close();
  run();
  EXPECT_NE(log.take().find("no longer waits for the controller given at"), std::string::npos);
}

TEST_F(QuitTest, a_controller_of_another_thread_drains_too) {
  std::promise<solo::Remote<Counter>> made;
  const std::unique_ptr<QThread> thread(QThread::create([&] {
    solo::QtLoop own;
    const auto worker = solo::make<Counter>(own);
    submit_slow(*worker, "drained");
    made.set_value(worker.remote());
    QEventLoop().exec();
  }));
  thread->start();
  solo::close_before_quit(made.get_future().get());
  quit_soon();
  EXPECT_EQ(log.take(), "drained");
  thread->quit();
  thread->wait();
}

TEST_F(QuitTest, a_job_cannot_wait_for_the_quit) {
  start([](Ctx) -> Task<> {
    EXPECT_THROW(solo::finish_quitting(), solo::Deadlock);
    co_return;
  });
}

}  // namespace quit_test
