#include <QAbstractButton>
#include <QBuffer>
#include <QFile>
#include <QMessageBox>
#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTemporaryFile>
#include <QTimer>

#include "qt/fixture.hpp"

namespace device_test {

using namespace qt_fixture;

class DeviceTest : public QtTest {
 public:
  /// Logs each piece, and then how the stream ended.
  void log_all(const solo::Stream<QByteArray>& pieces) {
    start([this, pieces](Ctx) -> Task<> {
      while (const std::optional<QByteArray> piece = co_await pieces.next()) {
        log("<" + piece->toStdString() + ">");
      }
      log("end");
    });
  }
  /// Connects `client`, and returns the other end.
  QTcpSocket& connect() {
    EXPECT_TRUE(server.listen(QHostAddress::LocalHost));
    client.setProxy(QNetworkProxy::NoProxy);
    client.connectToHost(server.serverAddress(), server.serverPort());
    run_until([this] { return server.hasPendingConnections(); });
    return *server.nextPendingConnection();
  }

  QTcpServer server;
  QTcpSocket client;
};

TEST_F(DeviceTest, a_condition_is_asked_at_once_and_after_each_signal) {
  auto object = std::make_unique<QObject>();
  const auto named = [&](Ctx) -> Task<> {
    const auto is_long = [&] { return object->objectName().size() > 1; };
    co_await solo::wait_until(object.get(), is_long, &QObject::objectNameChanged);
    log(object->objectName().toStdString());
  };
  start(named);
  object->setObjectName("a");
  QCoreApplication::processEvents();
  object->setObjectName("ab");
  start(named);
  run();
  object->setObjectName("");
  start(named);
  object.reset();
  run();
  EXPECT_EQ(log.take(),
            "ab, ab, uncaught error: an object was destroyed while a job waited for the state of a "
            "QObject");
}

TEST_F(DeviceTest, a_buffer_or_file_gives_lines_and_chunks_to_its_end) {
  QBuffer buffer;
  QTemporaryFile file;
  ASSERT_TRUE(buffer.open(QIODevice::ReadWrite) && file.open());
  const std::string wide(1000, 'x');
  for (QIODevice* device : std::array<QIODevice*, 2>{&buffer, &file}) {
    const QByteArray text = QByteArray::fromStdString("a\r\n\n" + wide + "\nlast");
    start([&](Ctx) { return solo::write_all(device, text); });
    run();
    device->seek(0);
    log_all(solo::read_lines(device, 1000));
    device->seek(text.size() - 3);
    log_all(solo::read_chunks(device));
    run();
    EXPECT_EQ(log.take(), "<a>, <>, <" + wide + ">, <last>, end, <ast>, end");
    device->seek(4);
    log_all(solo::read_lines(device, 999));
    run();
    EXPECT_EQ(log.take(), "uncaught error: a line is longer than 999 bytes");
  }
  QFile missing("/no/such/file");
  EXPECT_FALSE(missing.open(QIODevice::ReadOnly));
  EXPECT_THROW(static_cast<void>(solo::read_lines(&missing)), solo::DeviceError);
}

TEST_F(DeviceTest, a_socket_is_read_whether_it_ends_before_or_during_the_wait) {
  QTcpSocket& peer = connect();
  const auto lines = solo::read_lines(&client);
  start([&](Ctx) -> Task<> {
    log((co_await solo::read_exactly(&client, 4)).toStdString());
    peer.write("par");
    EXPECT_FALSE(co_await solo::with_timeout(20ms, lines.next()));
    co_await solo::write_all(&peer, "tial\nrest");
    peer.close();
    // [condition]
    const auto is_closed = [&] { return client.state() == QTcpSocket::UnconnectedState; };
    co_await solo::wait_until(&client, is_closed, &QTcpSocket::stateChanged);
    // [/condition]
  });
  peer.write("he");
  peer.flush();
  QCoreApplication::processEvents();
  peer.write("ad");
  run();
  start([&](Ctx) -> Task<> { co_await solo::read_exactly(&client, 100); });
  log_all(lines);
  run();
  EXPECT_EQ(log.take(),
            "head, uncaught error: 100 bytes were wanted, and the device ended after 12, "
            "<partial>, <rest>, end");
}

TEST_F(DeviceTest, a_refused_connection_and_an_undelivered_write_are_errors) {
  QTcpSocket& peer = connect();
  peer.setReadBufferSize(1);
  const auto writing = start([&](Ctx) { return solo::write_all(&client, QByteArray(1 << 25, 0)); });
  writing.ignore_failure();
  peer.abort();
  run();
  EXPECT_TRUE(writing.outcome()->is_failed());

  const quint16 port = server.serverPort();
  server.close();
  client.connectToHost(QHostAddress::LocalHost, port);
  log_all(solo::read_chunks(&client));
  run();
  EXPECT_EQ(log.take(), "uncaught error: Connection refused");
}

TEST_F(DeviceTest, a_line_that_the_device_will_not_buffer_is_an_error) {
  connect().write("0123456789\n");
  client.setReadBufferSize(4);
  log_all(solo::read_lines(&client));
  run();
  EXPECT_EQ(log.take(), "uncaught error: a line is longer than 4 bytes");
}

// [process]
solo::Task<QStringList> output_of(QString program, QStringList arguments) {
  const solo::Process process(program, arguments);
  const solo::Stream<QByteArray> lines = process.lines();
  QStringList output;
  while (const std::optional<QByteArray> line = co_await lines.next()) {
    output << QString::fromUtf8(*line);
  }
  if (co_await process.exit_code() != 0) throw std::runtime_error("the program failed");
  co_return output;
}
// [/process]

TEST_F(DeviceTest, a_process_gives_its_lines_and_then_its_end) {
  for (const char* script : {"echo a; printf b", "echo a; exit 3", "echo a; kill -9 $$"}) {
    const QStringList arguments{"-c", script};
    start(
        [&](Ctx) -> Task<> { log((co_await output_of("sh", arguments)).join("+").toStdString()); });
    run();
  }
  EXPECT_EQ(log.take(), "a+b, uncaught error: the program failed, uncaught error: sh crashed");
}

TEST_F(DeviceTest, a_process_that_cannot_start_is_an_error_in_each_wait) {
  solo::Process missing("/no/such/program");
  const auto exit = start([&](Ctx) -> Task<> { co_await missing.exit_code(); });
  log_all(missing.lines());
  run();
  EXPECT_EQ(exit.outcome()->failed().get_if<solo::ProcessError>()->code, QProcess::FailedToStart);
  EXPECT_EQ(QByteArray::fromStdString(log.take()).count("/no/such/program could not be started"),
            2);
  const solo::Process other = std::move(missing);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the test.
  EXPECT_THROW(missing.get(), solo::StateError);
}

TEST_F(DeviceTest, cancelling_terminates_a_process_and_kills_one_that_stays) {
  for (const bool awaits_exit : {true, false}) {
    for (const char* script : {"echo up; exec cat", "trap '' TERM; echo up; exec cat"}) {
      const QStringList arguments{"-c", script};
      qint64 id = 0;
      const auto job = start([&](Ctx) -> Task<> {
        const solo::Process process("sh", arguments, {.grace = 20ms});
        const auto lines = process.lines();
        co_await lines.next();
        id = process->processId();
        if (awaits_exit) co_await process.exit_code();
        co_await lines.next();
      });
      run_until([&] { return id != 0; });
      job.cancel();
      run();
      EXPECT_EQ(job.outcome_text(), "Cancelled(manual)");
      const auto is_gone = [&] { return !QFile::exists(QString("/proc/%1").arg(id)); };
      EXPECT_TRUE(is_gone() || !awaits_exit);
      run_until(is_gone);
    }
  }
}

// [dialog]
solo::Task<bool> confirm(QWidget* window, QString question) {
  QMessageBox box(QMessageBox::Question, {}, question, QMessageBox::Yes | QMessageBox::No, window);
  co_return co_await solo::ask(&box) == QMessageBox::Yes;
}
// [/dialog]

TEST_F(QtTest, a_dialog_gives_its_answer_or_is_rejected_with_its_job) {
  QWidget window;
  for (const std::string ending : {"yes", "no", "hide", "cancel"}) {
    const auto job =
        start([&](Ctx) -> Task<> { log(co_await confirm(&window, "?") ? "yes" : "no"); });
    auto* const box = window.findChild<QMessageBox*>();
    ASSERT_TRUE(box != nullptr && box->isVisible());
    if (ending == "yes") box->button(QMessageBox::Yes)->click();
    if (ending == "no") box->button(QMessageBox::No)->click();
    if (ending == "hide") box->hide();
    if (ending == "cancel")
      QObject::connect(box, &QDialog::rejected, box, [&] { log("rejected"); });
    if (ending == "cancel") job.cancel();
    run();
  }
  EXPECT_EQ(log.take(), "yes, no, no, rejected");
  EXPECT_THROW(static_cast<void>(solo::ask(&window)), solo::ArgumentError);
}

TEST_F(QtTest, D_18_a_window_goes_while_its_job_awaits_a_dialog) {
  struct Window : QWidget {
    solo::Owned<Counter> controller;
  };
  for (const bool is_member : {true, false}) {
    for (const std::string wait : {"ask", "signal", "answered", "future", "timeout"}) {
      auto window = std::make_unique<Window>();
      if (is_member) window->controller = solo::make<Counter>(loop);
      Counter& owned =
          is_member ? *window->controller : solo::make_owned_by<Counter>(window.get(), loop);
      const auto job = owned.submit([&](Ctx) -> Task<> {
        const support::Tracked local(log, "local");
        QDialog box(window.get());
        box.open();
        if (wait == "ask") co_await solo::ask(&box);
        if (wait == "future") co_await QtFuture::connect(&box, &QDialog::finished);
        if (wait == "timeout") co_await solo::with_timeout(1h, solo::ask(&box));
        co_await solo::next_signal(&box, &QDialog::finished);
      });
      run_until([&] { return job.is_running(); });
      if (wait == "answered") window->findChild<QDialog*>()->accept();
      window.reset();
      EXPECT_EQ(log.take(), "~local") << wait;
      run();
    }
  }
}

TEST_F(QtTest, a_dialog_may_be_answered_before_the_wait_or_be_destroyed_during_it) {
  auto dialog = std::make_unique<QDialog>();
  start([&](Ctx) -> Task<> {
    Task<int> answer = solo::ask(dialog.get());
    dialog->done(7);
    log(std::to_string(co_await answer));
    co_await solo::ask(dialog.get());
  });
  run_until([&] { return dialog->isVisible(); });
  dialog.reset();
  run();
  EXPECT_EQ(log.take(), "7, uncaught error: a dialog was destroyed before it was answered");
}

}  // namespace device_test
