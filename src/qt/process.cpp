#include "solo/qt/process.hpp"

#include <QTimer>
#include <utility>

#include "qt/device_support.hpp"
#include "qt/support.hpp"
#include "solo/qt/condition.hpp"
#include "solo/qt/detail/wait.hpp"

namespace solo {
namespace detail {
namespace {

bool is_over(const QProcess& process) { return process.state() == QProcess::NotRunning; }

void terminate_then_kill(QProcess& process, std::chrono::milliseconds grace) {
  process.terminate();
  QTimer::singleShot(grace, &process, &QProcess::kill);
}

/// `~QProcess` would warn about a program that it has to kill.
class QuietProcess final : public QProcess {
 public:
  ~QuietProcess() override {
    kill();
    waitForFinished();
  }
};

/// Deletes it once its program has ended, or with the loop.
void retire(QProcess* process, std::chrono::milliseconds grace) {
  // Its user's slots may refer to a body that is going.
  process->disconnect();
  QObject* const keeper = loop_object();
  if (keeper == nullptr) return delete process;
  process->setParent(keeper);
  if (is_over(*process)) return process->deleteLater();
  QObject::connect(process, &QProcess::stateChanged, process, [process] {
    if (is_over(*process)) process->deleteLater();
  });
  terminate_then_kill(*process, grace);
}

class ExitWait {
 public:
  ExitWait(QProcess& process, std::chrono::milliseconds grace)
      : process_(&process),
        grace_(grace),
        end_("a process", &process, {QMetaMethod::fromSignal(&QProcess::stateChanged)},
             [&process] { return is_over(process); }) {}

  const char* what() const noexcept { return end_.what(); }
  bool ready(Waker& waker) { return end_.ready(waker); }
  int take() const {
    if (const std::exception_ptr error = failure_in(*process_)) std::rethrow_exception(error);
    return process_->exitCode();
  }
  StopResult stop(Waker& waker) noexcept {
    if (is_over(*process_)) return was_terminated_ ? StopResult::stopped : StopResult::too_late;
    if (!std::exchange(was_terminated_, true)) terminate_then_kill(*process_, grace_);
    try {
      return end_.ready(waker) ? StopResult::stopped : StopResult::pending;
    } catch (const StateError&) {
      return StopResult::stopped;  // This loop would never hear of its end.
    }
  }

 private:
  QProcess* process_;
  std::chrono::milliseconds grace_;
  ConditionWait end_;
  bool was_terminated_ = false;
};

Task<int> await_exit(std::shared_ptr<QProcess> process, std::chrono::milliseconds grace) {
  co_return co_await ExitWait(*process, grace);
}

}  // namespace

std::exception_ptr failure_in(const QProcess& process) {
  const bool has_failed =
      process.error() == QProcess::FailedToStart || process.exitStatus() == QProcess::CrashExit;
  return has_failed ? std::make_exception_ptr(ProcessError(process)) : nullptr;
}

}  // namespace detail

ProcessError::ProcessError(const QProcess& process)
    : std::runtime_error((process.error() == QProcess::FailedToStart
                              ? QStringLiteral("%1 could not be started: %2")
                                    .arg(process.program(), process.errorString())
                              : QStringLiteral("%1 crashed").arg(process.program()))
                             .toStdString()),
      code(process.error() == QProcess::FailedToStart ? QProcess::FailedToStart
                                                      : QProcess::Crashed) {}

Process::Process(const QString& program, const QStringList& arguments,
                 const ProcessOptions& options)
    : process_(new detail::QuietProcess,
               [grace = options.grace](QProcess* process) { detail::retire(process, grace); }),
      grace_(options.grace) {
  process_->setProgram(program);
  process_->setArguments(arguments);
  if (options.prepare) options.prepare(*process_);
  process_->start();
}

Stream<QByteArray> Process::lines(qint64 limit) const {
  return detail::read_lines_of(get(), limit, process_);
}

Task<int> Process::exit_code() const {
  detail::require_local(get());
  return detail::await_exit(process_, grace_);
}

QProcess* Process::get() const {
  if (!process_) throw StateError("this Process was moved from");
  return process_.get();
}

}  // namespace solo
