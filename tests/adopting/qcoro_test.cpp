// Programs that have both QCoro and solo.
#include <gtest/gtest.h>

#include <qcoro/qcorotask.h>
#include <qcoro/qcorotimer.h>
#include <QCoreApplication>
#include <QThread>
#include <QTimer>
#include <array>
#include <memory>
#include <optional>
#include <solo/qt.hpp>

#include "adopting/counter.hpp"
#include "support/log.hpp"
#include "support/tracked.hpp"

namespace adopting {
namespace {

using support::Log;

class WithQCoro : public testing::Test {
 public:
  char name[5] = "test";
  std::array<char*, 2> arguments{name, nullptr};
  int count = 1;
  Log log;
  std::optional<QCoreApplication> application{std::in_place, count, arguments.data()};
};

// [qcoro_awaits]
QCoro::Task<QString> add_one(Counter& counter) {
  try {
    const int total = co_await counter.add(1, 1ms);
    co_return QString::number(total);
  } catch (const solo::Cancelled&) {
    co_return QStringLiteral("cancelled");
  }
}
// [/qcoro_awaits]

TEST_F(WithQCoro, ADO_1_a_task_awaits_a_job) {
  solo::QtLoop loop;
  const auto counter = solo::make<Counter>(loop);
  EXPECT_EQ(QCoro::waitFor(add_one(*counter)), "1");
  EXPECT_EQ(QCoro::waitFor(counter->add(2, 1ms)), 3);

  auto stopped = add_one(*counter);
  counter->cancel_all();
  EXPECT_EQ(QCoro::waitFor(stopped), "cancelled");
}

TEST_F(WithQCoro, ADO_2_a_task_may_own_the_loop) {
  const auto program = [&]() -> QCoro::Task<> {
    solo::QtLoop loop;
    const auto counter = solo::make<Counter>(loop);
    const solo::Outcome<int> outcome = co_await counter->add(-1, 1ms).done();
    log(to_string(outcome));
    const int total = co_await counter->add(2, 1ms).remote();
    log(std::to_string(total));
    co_await counter->close();
  };
  QCoro::waitFor(program());
  EXPECT_EQ(log.take(), "Failed(boom), 2");
}

QCoro::Task<int> read_sensor() {
  QTimer timer;
  timer.start(1);
  co_await timer;
  co_return 20;
}

TEST_F(WithQCoro, a_job_awaits_a_task) {
  solo::QtLoop loop;
  // [qcoro_awaited]
  const auto job = solo::spawn(loop, [](solo::JobContext) -> solo::Task<int> {
    const int degrees = co_await read_sensor();  // A QCoro::Task<int>.
    co_return degrees + 1;
  });
  // [/qcoro_awaited]
  EXPECT_EQ(QCoro::waitFor(job), 21);
}

TEST_F(WithQCoro, D_1_a_cancelled_job_waits_for_its_task_which_awaits_another_job) {
  solo::QtLoop loop;
  const auto counter = solo::make<Counter>(loop);
  solo::Job<> job;
  job = solo::spawn(loop, [&](solo::JobContext ctx) -> solo::Task<> {
    ctx.loop().post([&] { job.cancel(); });
    co_await add_one(*counter);
    log("went on");
  });
  const auto wait = [&]() -> QCoro::Task<> { co_await job.done(); };
  QCoro::waitFor(wait());
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
  EXPECT_EQ(*counter->current_state(), 1);
  EXPECT_EQ(log.take(), "");
}

QCoro::Task<int> count_remotely(const Worker& worker, int rounds) {
  const QThread* const home = QThread::currentThread();
  int at_home = 0;
  for (int round = 0; round < rounds; ++round) {
    co_await worker.add(1, round == 0 ? 1ms : 0ms);
    if (QThread::currentThread() == home) ++at_home;
  }
  co_return at_home;
}

TEST_F(WithQCoro, ADO_3_a_remote_job_resumes_each_task_on_its_thread_with_no_loop_of_solos) {
  const Worker worker;
  const std::unique_ptr<QThread> other(
      QThread::create([&] { EXPECT_EQ(QCoro::waitFor(count_remotely(worker, 1000)), 1000); }));
  other->start();
  EXPECT_EQ(QCoro::waitFor(count_remotely(worker, 1000)), 1000);
  other->wait();
  EXPECT_EQ(worker.add(0).get(), 2000);
}

template <class Awaitable>
QCoro::Task<> wait_with_local(Log& log, Awaitable awaited) {
  const support::Tracked local(log, "local");
  try {
    co_await awaited;
    log("went on");
  } catch (...) {
    log(support::caught() + (QCoreApplication::instance() != nullptr ? "" : " too late"));
  }
}

TEST_F(WithQCoro, ADO_5_the_end_of_the_loop_the_thread_or_the_application_unwinds_a_task) {
  {
    solo::QtLoop loop;
    const auto counter = solo::make<Counter>(loop);
    wait_with_local(log, counter->add(1, 1h).done());
  }
  EXPECT_EQ(log.take(), "Cancelled(shutdown), ~local");

  const Worker worker;
  const std::unique_ptr<QThread> thread(
      QThread::create([&] { wait_with_local(log, worker.add(1, 1h)); }));
  thread->start();
  thread->wait();
  EXPECT_EQ(log.take(), "Cancelled(shutdown), ~local");

  wait_with_local(log, worker.add(1, 1h));
  application.reset();
  EXPECT_EQ(log.take(), "Cancelled(shutdown), ~local");
}

TEST_F(WithQCoro, ADO_5_the_end_of_the_thread_races_the_end_of_the_job) {
  const Worker worker;
  for (int round = 0; round < 300; ++round) {
    const std::unique_ptr<QThread> thread(
        QThread::create([&] { wait_with_local(log, worker.add(1)); }));
    thread->start();
    thread->wait();
    const std::string events = log.take();
    ASSERT_TRUE(events == "Cancelled(shutdown), ~local" || events == "went on, ~local") << events;
  }
}

}  // namespace
}  // namespace adopting
