#include <QBuffer>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QPromise>
#include <QSplitter>
#include <QTcpServer>
#include <QTcpSocket>
#include <QThread>
#include <QTimer>
#include <QtConcurrentMap>
#include <QtConcurrentRun>
#include <atomic>
#include <thread>

#include "qt/fixture.hpp"

namespace waits_test {

using namespace qt_fixture;
using support::Boom;

struct Source : QObject {
  bool is_heard() const {
    return isSignalConnected(QMetaMethod::fromSignal(&QObject::objectNameChanged));
  }
};

TEST_F(QtTest, a_body_gets_a_signals_arguments_after_the_emitting_call) {
  Source source;
  QSplitter splitter;
  QTimer timer;
  start([&](Ctx) -> Task<> {
    // [signal]
    const QString name = co_await solo::next_signal(&source, &QObject::objectNameChanged);
    // [/signal]
    log(name.toStdString());
    timer.start(0);
    co_await solo::next_signal(&timer, &QTimer::timeout);
    timer.stop();
    QTimer::singleShot(0, [&] { emit splitter.splitterMoved(3, 4); });
    const auto [position, index] = co_await solo::next_signal(&splitter, &QSplitter::splitterMoved);
    log(std::to_string(position * 10 + index));
  });
  source.setObjectName("first");
  source.setObjectName("second");
  log("emitted");
  run();
  EXPECT_EQ(log.take(), "emitted, first, 34");
  EXPECT_FALSE(source.is_heard());
}

TEST_F(QtTest, a_signal_is_heard_from_the_call_that_asks_for_it) {
  Source source;
  start([&](Ctx) -> Task<> {
    // [early]
    auto renamed = solo::next_signal(&source, &QObject::objectNameChanged);
    source.setObjectName("new");
    const QString name = co_await renamed;
    // [/early]
    const auto names = solo::signal_stream(&source, &QObject::objectNameChanged);
    source.setObjectName("newer");
    log((name + " " + *co_await names.next()).toStdString());
  });
  run();
  EXPECT_EQ(log.take(), "new newer");
  static_cast<void>(solo::next_signal(&source, &QObject::objectNameChanged));
  EXPECT_FALSE(source.is_heard());
  EXPECT_THROW(static_cast<void>(solo::next_signal(&source, &QObject::deleteLater)),
               solo::ArgumentError);
}

TEST_F(QtTest, cancelling_disconnects_and_a_destroyed_sender_is_an_error) {
  const auto hear = [&](Ctx, const QString& name) { log(name.toStdString()); };
  for (const bool follows : {false, true}) {
    auto source = std::make_unique<Source>();
    const auto body = [&](Ctx ctx) -> Task<> {
      if (!follows) co_await solo::next_signal(source.get(), &QObject::objectNameChanged);
      co_await ctx.each(solo::signal_stream(source.get(), &QObject::objectNameChanged), hear);
    };
    const auto cancelled = start(body);
    EXPECT_TRUE(source->is_heard());
    cancelled.cancel();
    run();
    EXPECT_FALSE(source->is_heard());

    start(body);
    if (follows) source->setObjectName("a"), source->setObjectName("b");
    source.reset();
    run();
    EXPECT_EQ(log.take(), std::string(follows ? "a, b, " : "") +
                              "uncaught error: a QObject was destroyed or disconnected while a job "
                              "waited for its signal");
  }
}

TEST_F(QtTest, F_4_the_device_lives_on_a_worker_thread) {
  for (const std::string ending : {"value", "error", "timeout", "cancel"}) {
    QThread thread;
    QPointer device = new QObject;
    device->moveToThread(&thread);
    thread.start();
    const auto note = [&](const std::string& event) {
      log(QThread::currentThread() == qApp->thread() ? event : "foreign " + event);
    };
    const auto job = start([&](Ctx ctx) -> Task<> {
      ctx.on_dispose([&] { note("cleanup"); });
      const QTimer local;
      try {
        const auto name = co_await solo::with_timeout(
            ending == "timeout" ? 5ms : 1h,
            solo::next_signal(device.data(), &QObject::objectNameChanged));
        note(name ? "value" : "timeout");
      } catch (const solo::SourceLost&) {
        note("error");
      }
    });
    if (ending == "value") QMetaObject::invokeMethod(device, [&] { device->setObjectName("x"); });
    if (ending == "error") device->deleteLater();
    if (ending == "cancel") std::jthread([remote = job.remote()] { remote.cancel(); }).join();
    run();
    if (device) device->deleteLater();
    thread.quit();
    thread.wait();
    EXPECT_EQ(log.take(), ending == "cancel" ? "cleanup" : ending + ", cleanup");
  }
}

class FutureTest : public QtTest {
 public:
  solo::Job<> await_promise() {
    promise = {};
    promise.start();
    return start([this](Ctx) -> Task<> { log(std::to_string(*co_await promise.future())); });
  }
  QPromise<std::unique_ptr<int>> promise;
};

TEST_F(FutureTest, gives_its_result_its_exception_or_says_that_it_was_dropped) {
  await_promise();
  std::jthread([&] {
    promise.addResult(std::make_unique<int>(7));
    promise.finish();
  }).join();
  run();
  await_promise();
  promise.setException(std::make_exception_ptr(Boom()));
  promise.finish();
  run();
  await_promise();
  promise = {};
  run();
  EXPECT_EQ(log.take(), "7, uncaught error: boom, uncaught error: a QFuture was cancelled");
}

TEST_F(FutureTest, one_that_nobody_finishes_outlasts_neither_a_timeout_nor_its_own_cancellation) {
  QTimer never;
  const std::array futures{QtFuture::connect(&never, &QTimer::timeout),
                           QtFuture::connect(&never, &QTimer::timeout).then([] {})};
  for (const QFuture<void>& future : futures) {
    const auto body = [&](solo::JobContext) -> Task<> { co_await future; };
    const auto job = solo::spawn(loop, {.timeout = 1ms}, body);
    run();
    EXPECT_EQ(job.outcome_text(), "Cancelled(timeout)");
    EXPECT_TRUE(future.isCanceled());
  }
  await_promise();
  promise.future().cancel();
  run();
  EXPECT_EQ(log.take(), "uncaught error: a QFuture was cancelled");
}

TEST_F(FutureTest, work_on_a_pool_ends_before_the_locals_that_it_uses) {
  for (const std::string shape : {"run", "then", "map", "cancelled first", "loop destroyed"}) {
    auto own = std::make_unique<solo::QtLoop>();
    std::atomic<bool> has_begun = false;
    const auto work = [&](int /*item*/) {
      has_begun = true;
      std::this_thread::sleep_for(20ms);
      log("worked");
    };
    solo::Job<> job;
    job = solo::spawn(*own, [&](solo::JobContext) -> Task<> {
      const support::Tracked local(log, "local");
      QList<int> items{1};
      QFuture<void> future =
          shape == "map" ? QtConcurrent::map(items, work) : QtConcurrent::run(work, 1);
      if (shape == "then") future = future.then([] {});
      while (!has_begun) std::this_thread::yield();
      if (shape == "cancelled first") job.cancel();
      co_await future;
    });
    run_until([&] { return has_begun.load(); });
    if (shape == "loop destroyed") own.reset();
    job.cancel();
    run_until([&] { return job.is_finished(); });
    EXPECT_EQ(log.take(), "worked, ~local") << shape;
  }
}

#if QT_VERSION >= QT_VERSION_CHECK(6, 10, 0)
TEST_F(FutureTest, a_cancellation_reaches_the_head_of_a_chain) {
  QPromise<void> head;
  head.start();
  const QFuture<void> tail = head.future().then([] {}).then([] {});
  start([&](Ctx) -> Task<> { co_await tail; }).cancel();
  EXPECT_TRUE(head.isCanceled());
  run();
}
#endif

TEST_F(FutureTest, is_refused_on_a_loop_that_is_not_qts) {
  solo::EventLoop plain;
  promise.start();
  EXPECT_THROW(plain.run(promise.future()), solo::StateError);
}

TEST_F(FutureTest, D_1_to_its_end_cancels_it_and_waits_until_it_has_finished) {
  promise.start();
  const auto job = start([this](Ctx) -> Task<> { co_await solo::to_its_end(promise.future()); });
  job.cancel();
  EXPECT_TRUE(promise.isCanceled());
  QCoreApplication::processEvents();
  EXPECT_FALSE(job.is_finished());
  promise.finish();
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
}

// [network]
solo::Task<QByteArray> fetch(QNetworkAccessManager& network, QUrl url) {
  const solo::NetworkReply reply = co_await network.get(QNetworkRequest(url));
  co_return reply->readAll();
}
// [/network]

// [body]
solo::Task<> save(QNetworkReply* reply, QIODevice* file,
                  solo::Callback<void(qint64)> show_percent) {
  const solo::Stream<solo::BodyChunk> body = solo::read_body(reply);
  while (const std::optional<solo::BodyChunk> chunk = co_await body.next()) {
    co_await solo::write_all(file, chunk->bytes);
    if (chunk->total) show_percent(100 * chunk->received / *chunk->total);
  }
}
// [/body]

class NetworkTest : public QtTest {
 public:
  NetworkTest() {
    EXPECT_TRUE(server.listen(QHostAddress::LocalHost));
    network->setProxy(QNetworkProxy::NoProxy);
  }
  /// Returns the server's end, once the request has come.
  QTcpSocket& request() {
    job = start([this](Ctx) -> Task<> {
      try {
        const QUrl url(QString("http://127.0.0.1:%1/").arg(server.serverPort()));
        if (file.isOpen()) {
          co_await save(network->get(QNetworkRequest(url)), &file, show_percent);
        } else {
          log((co_await fetch(*network, url)).toStdString());
        }
      } catch (const solo::NetworkError& error) {
        log(std::to_string(error.status) + " " + error.body.toStdString());
      }
    });
    run_until([this] { return server.hasPendingConnections(); });
    QTcpSocket& client = *server.nextPendingConnection();
    run_until([&] { return client.bytesAvailable() > 0; });
    return client;
  }

  QTcpServer server;
  std::optional<QNetworkAccessManager> network{std::in_place};
  solo::Job<> job;
  /// If it is open, the body is streamed to it.
  QBuffer file;
  solo::Callback<void(qint64)> show_percent = [this](qint64 done) { log(std::to_string(done)); };
};

TEST_F(NetworkTest, a_body_is_a_stream_with_progress_and_a_cut_one_is_an_error) {
  file.open(QIODevice::WriteOnly);
  for (const bool is_cut : {false, true}) {
    const qint64 before = file.size();
    QTcpSocket& client = request();
    client.write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 4\r\n\r\na");
    run_until([&] { return file.size() > before; });
    if (!is_cut) client.write("bcd");
    client.close();
    run();
  }
  EXPECT_EQ(log.take(), "25, 100, 25, 200 ");
  EXPECT_EQ(file.data(), "abcda");
}

TEST_F(NetworkTest, an_error_page_is_no_body_and_cancelling_a_download_aborts_it) {
  file.open(QIODevice::WriteOnly);
  request().write("HTTP/1.1 404 No\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi");
  run();
  EXPECT_EQ(log.take(), "404 hi");
  EXPECT_EQ(file.data(), "");
  const QTcpSocket& client = request();
  job.cancel();
  run_until([&] { return client.state() == QAbstractSocket::UnconnectedState; });
}

TEST_F(NetworkTest, a_reply_gives_its_body_or_throws_and_is_deleted) {
  for (const QByteArray status : {"200 OK", "404 Not Found"}) {
    request().write("HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi");
    run();
  }
  EXPECT_EQ(log.take(), "hi, 404 hi");
  run_until([this] { return network->findChildren<QNetworkReply*>().empty(); });
}

TEST_F(NetworkTest, cancelling_aborts_the_request) {
  const QTcpSocket& client = request();
  job.cancel();
  run_until([&] { return client.state() == QAbstractSocket::UnconnectedState; });
  run();
  EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
}

TEST_F(NetworkTest, a_reply_that_dies_with_its_manager_ends_the_wait) {
  request();
  network.reset();
  run();
  EXPECT_EQ(log.take(), "uncaught error: a QNetworkReply was destroyed while in use");
}

TEST_F(NetworkTest, a_moved_from_reply_says_so) {
  solo::NetworkReply first(network->get(QNetworkRequest(QUrl("data:,hi"))));
  const solo::NetworkReply second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the test.
  EXPECT_THROW(first->url(), solo::StateError);
  EXPECT_THROW(solo::NetworkReply(nullptr), solo::ArgumentError);
}

}  // namespace waits_test
