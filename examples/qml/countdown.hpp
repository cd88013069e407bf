#pragma once

#include <QObject>
#include <chrono>
#include <functional>
#include <solo/qt.hpp>

/// The seconds that remain. Starting again replaces a countdown that is running.
class CountdownController : public solo::Controller<int> {
 public:
  explicit CountdownController(solo::Init init) : Controller(init, 0) {}

  void start(int seconds) {
    enqueue({.key = "count", .policy = solo::Policy::restart},
            [seconds](Context<> ctx) -> solo::Task<> {
              for (int left = seconds; left > 0; --left) {
                ctx.set_state(left);
                co_await solo::sleep(std::chrono::seconds(1));
              }
              ctx.set_state(0);
            });
  }
};

// [property]
class Countdown : public QObject {
  Q_OBJECT
  Q_PROPERTY(int remaining MEMBER remaining_ NOTIFY remainingChanged)

 public:
  explicit Countdown(solo::Loop& loop) : controller_(solo::make<CountdownController>(loop)) {
    solo::bind(solo::select(*controller_, std::identity()), this, "remaining");
  }
  Q_INVOKABLE void start(int seconds) { controller_->start(seconds); }

 signals:
  void remainingChanged();

 private:
  int remaining_ = 0;
  solo::Owned<CountdownController> controller_;
};
// [/property]
