#pragma once

#include <QProcess>
#include <chrono>
#include <memory>
#include <stdexcept>

#include "solo/export.hpp"
#include "solo/loop/callback.hpp"
#include "solo/qt/device.hpp"

namespace solo {

/// A program could not be started, or crashed.
class SOLO_QT_API ProcessError : public std::runtime_error {
 public:
  /// Its `what()` names the program, and says which of the two happened.
  explicit ProcessError(const QProcess& process);

  /// `FailedToStart` or `Crashed`.
  QProcess::ProcessError code;
};

/// For `Process`.
struct ProcessOptions {
  /// Called before the start, to set the directory, the environment or the channels.
  Callback<void(QProcess&)> prepare{};
  /// How long the program has between being asked to terminate and being killed.
  std::chrono::milliseconds grace = std::chrono::seconds(3);
};

/// A program that starts within the constructor. Copies, and the streams and tasks that they give,
/// share it; when the last has gone it is terminated, without blocking. It belongs to its thread.
class SOLO_QT_API Process {
 public:
  /// A program that cannot be started is no error here: `lines` and `exit_code` throw for it.
  explicit Process(const QString& program, const QStringList& arguments = {},
                   const ProcessOptions& options = {});

  /// The lines of its standard output, as `read_lines` gives them. A `ProcessError` comes after the
  /// last.
  Stream<QByteArray> lines(qint64 limit = default_line_limit) const;

  /// Gives its exit code, whenever it ended, or throws `ProcessError`. Cancelling the job
  /// terminates the program, and the body stops once that has gone.
  Task<int> exit_code() const;

  /// The `QProcess`, also by `->`, which the handles own. A state error if this one was moved from.
  QProcess* get() const;
  QProcess* operator->() const { return get(); }

 private:
  std::shared_ptr<QProcess> process_;
  std::chrono::milliseconds grace_;
};

}  // namespace solo
