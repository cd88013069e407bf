#pragma once

#include <QObject>
#include <chrono>
#include <functional>
#include <solo/qt.hpp>

/// The seconds that remain. Starting again replaces a countdown that is running.
class CountdownController : public solo::Controller<int> {
 public:
  explicit CountdownController(solo::Init init) : Controller(init, 0) {}

  solo::Job<> start(int seconds) {
    return enqueue({.key = "count", .policy = solo::Policy::restart},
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
  SOLO_PROPERTY(int, remaining)

 public:
  Countdown() { remaining_.follow(solo::select(*controller_, std::identity())); }

  Q_INVOKABLE solo::JobObject* start(int seconds) {
    return solo::to_qml(controller_->start(seconds));
  }

 private:
  solo::Owned<CountdownController> controller_ =
      solo::make<CountdownController>(solo::QtLoop::current());
};
// [/property]
