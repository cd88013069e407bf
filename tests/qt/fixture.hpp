#pragma once

#include <gtest/gtest.h>

#include <QApplication>
#include <QTest>
#include <array>
#include <functional>
#include <solo/qt.hpp>

#include "support/log.hpp"
#include "support/thrown.hpp"
#include "support/tracked.hpp"

namespace qt_fixture {

using namespace std::chrono_literals;
using solo::Task;

/// A warning from Qt fails the test that causes it.
class Application : public QApplication {
 public:
  Application(int& argc, char** argv) : QApplication(argc, argv) {
    QApplication::setQuitOnLastWindowClosed(false);
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext& from, const QString& text) {
      if (from.category == std::string_view("solo")) {
        logged(text.section('\n', 0, 0).toStdString());
      } else if (!text.startsWith("This plugin does not support") &&
                 !text.contains("wildcard call disconnects from destroyed signal of QLabel")) {
        ADD_FAILURE() << text.toStdString();
      }
    });
  }

  /// What the category `solo` was given.
  static inline support::Log logged;
};

class Counter : public solo::Controller<int> {
 public:
  explicit Counter(solo::Init init) : Controller(init, 0) {}

  solo::Job<> submit(solo::Callback<Task<>(Context<>)> body, solo::Key key = {}) {
    return enqueue({.key = std::move(key)}, std::move(body));
  }
  void set(int value) { external_set_state(value); }
};
using Ctx = Counter::Context<>;

inline void run_until(const std::function<bool()>& condition) {
  EXPECT_TRUE(QTest::qWaitFor(condition, 20'000));
}

class QtTest : public testing::Test {
 public:
  void TearDown() override { EXPECT_EQ(log.take(), ""); }
  void run() {
    run_until([this] { return loop.is_idle(); });
  }
  /// Runs a job up to its first wait.
  solo::Job<> start(solo::Callback<Task<>(Ctx)> body) {
    const solo::Job<> job = counter->submit(std::move(body));
    run_until([&] { return job.is_running() || job.is_finished(); });
    return job;
  }

  support::Log& log = Application::logged;
  solo::QtLoop loop;
  solo::Owned<Counter> counter = solo::make<Counter>(loop);
};

}  // namespace qt_fixture
