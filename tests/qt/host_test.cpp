#include <QDialog>
#include <QThread>
#include <QThreadPool>
#include <QTimer>
#include <thread>

#include "conformance/host.hpp"
#include "qt/fixture.hpp"

namespace conformance {
namespace {

using namespace std::chrono_literals;

class QtHost final : public Host {
 public:
  solo::Loop& loop() override { return loop_; }
  void run() override {
    QEventLoop events;
    // Only a look from outside shows that Qt has nothing more to do for the loop.
    QTimer look;
    look.callOnTimeout([&] {
      if (is_stopped_ || (timers_ == 0 && loop_.is_idle())) events.quit();
    });
    look.start(1ms);
    events.exec();
  }
  void stop() override { is_stopped_ = true; }
  void after(std::chrono::milliseconds delay, std::function<void()> action) override {
    ++timers_;
    QTimer::singleShot(delay, [this, action = std::move(action)] {
      --timers_;
      action();
    });
  }

 private:
  solo::QtLoop loop_;
  int timers_ = 0;
  bool is_stopped_ = false;
};

INSTANTIATE_TEST_SUITE_P(Qt, Conformance, testing::Values(kind_of<QtHost>("qt")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace conformance

namespace host_test {

using namespace qt_fixture;

TEST_F(QtTest, a_loop_runs_in_a_qthread_and_is_awaited_from_the_main_one) {
  std::promise<solo::Remote<Counter>> made;
  const std::unique_ptr<QThread> thread(QThread::create([&] {
    solo::QtLoop own;
    const auto worker = solo::make<Counter>(own);
    made.set_value(worker.remote());
    QEventLoop().exec();
  }));
  thread->start();
  const auto worker = made.get_future().get();
  const auto there = [&](Ctx) -> Task<> {
    co_await solo::sleep(1ms);
    log(QThread::currentThread() == thread.get() ? "there" : "elsewhere");
  };
  start([&](Ctx) -> Task<> { co_await worker.call(&Counter::submit, there, "key"); });
  run();
  thread->quit();
  thread->wait();
  EXPECT_EQ(log.take(), "there");
}

TEST_F(QtTest, a_thread_without_a_dispatcher_can_have_no_loop) {
  std::jthread([] {
    EXPECT_THROW(solo::QtLoop(), solo::StateError);
    EXPECT_THROW(solo::QtLoop::current(), solo::StateError);
  }).join();
}

TEST_F(QtTest, the_current_loop_is_the_newest_that_is_left) {
  auto second = std::make_unique<solo::QtLoop>();
  auto third = std::make_unique<solo::QtLoop>();
  second.reset();
  EXPECT_EQ(&solo::QtLoop::current(), third.get());
  third.reset();
  EXPECT_EQ(&solo::QtLoop::current(), &loop);
}

TEST_F(QtTest, uncaught_errors_go_to_the_logging_category) {
  start([](Ctx) -> Task<> { throw support::Boom("100%s"); });
  run();
  EXPECT_EQ(log.take(), "uncaught error: 100%s");
}

TEST_F(QtTest, offload_uses_a_thread_pool_for_as_long_as_that_lives) {
  auto pool = std::make_unique<QThreadPool>();
  loop.set_thread_pool(*pool);
  const auto body = [&](Ctx) {
    return solo::offload([&] { log(pool->contains(QThread::currentThread()) ? "pool" : "other"); });
  };
  start(body);
  run();
  pool.reset();
  start(body);
  run();
  EXPECT_EQ(log.take(), "pool, uncaught error: the pool dropped offloaded work");
}

TEST_F(QtTest, F_8_a_modal_dialog_runs_a_nested_event_loop) {
  for (const bool in_listener : {false, true}) {
    for (const bool deletes_controller : {false, true}) {
      counter = solo::make<Counter>(loop);
      const auto bystander = solo::make<Counter>(loop);
      QDialog dialog;
      const auto listener = counter->subscribe([&] { dialog.exec(); });
      const solo::Job<> first = counter->submit([&](Ctx ctx) -> Task<> {
        const support::Tracked local(log, "first");
        if (in_listener) ctx.set_state(1);
        if (!in_listener) dialog.exec();
        co_await solo::yield();
        log("went on");
      });
      // It is ready, in the same batch, when the dialog opens.
      bystander->submit([&](Ctx) -> Task<> {
        EXPECT_TRUE(dialog.isVisible());
        counter->submit([&](Ctx) -> Task<> { co_return log("second"); });
        first.cancel();
        if (deletes_controller) counter.reset();
        co_await solo::sleep(5ms);
        log("dismissed");
        dialog.accept();
      });
      run();
      EXPECT_EQ(first.outcome_text(), "Cancelled(manual)");
      EXPECT_EQ(log.take(), deletes_controller ? "dismissed, ~first" : "dismissed, ~first, second");
    }
  }
}

TEST_F(QtTest, F_11_a_busy_queue_does_not_freeze_painting) {
  struct Canvas : QWidget {
    void paintEvent(QPaintEvent* /*event*/) override { ++frames; }
    int frames = 0;
  } canvas;
  canvas.show();
  solo::Callback<Task<>(Ctx)> busy;
  busy = [&](Ctx) -> Task<> {
    canvas.update();
    if (canvas.frames < 5) counter->submit(busy);
    co_return;
  };
  start(busy);
  run();
  EXPECT_GE(canvas.frames, 5);
}

}  // namespace host_test
