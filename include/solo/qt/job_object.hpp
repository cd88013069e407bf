#pragma once

#include <QObject>
#include <QString>
#include <QVariant>

#include "solo/export.hpp"
#include "solo/job/any_job.hpp"

namespace solo {

/// A job as QML sees it. `to_qml` makes one. Deleting it does not stop the job.
class SOLO_QT_API JobObject : public QObject {
  Q_OBJECT
  /// "queued", "running", "done", "failed" or "cancelled".
  Q_PROPERTY(QString status READ status NOTIFY statusChanged)
  /// Whether the job has an outcome.
  Q_PROPERTY(bool finished READ isFinished NOTIFY statusChanged)
  /// The result, once the job is done.
  Q_PROPERTY(QVariant value READ value NOTIFY statusChanged)
  /// The message of its failure, or the text of its cancellation.
  Q_PROPERTY(QString error READ error NOTIFY statusChanged)

 public:
  ~JobObject() override;

  /// The handle, for C++.
  const AnyJob& job() const noexcept { return job_; }
  /// `status`, `isFinished`, `value` and `error` read the properties.
  QString status();
  bool isFinished() const { return job_.is_finished(); }
  virtual QVariant value() const = 0;
  QString error() const;

  /// Asks the job to cancel, and does not wait.
  Q_INVOKABLE void cancel() const { job_.cancel(); }
  /// Says that the view shows the failure, so that it is not reported as uncaught.
  Q_INVOKABLE void ignoreFailure() const { job_.ignore_failure(); }

  /// As a promise's. A failure or a cancellation rejects it with an `Error`, whose `cancelled` says
  /// which. A failure is reported as uncaught unless the chain has a handler for it by then.
  Q_INVOKABLE virtual QVariant then(const QVariant& onDone, const QVariant& onError = {}) = 0;

 Q_SIGNALS:
  /// The job has ended, or has started since its status was read as queued.
  void statusChanged();

 protected:  // For solo's own classes.
  explicit JobObject(AnyJob job);

 private:
  void look_for_start();

  AnyJob job_;
  Remover on_end_;
  /// While somebody has been told that the job is queued.
  QObject* looking_ = nullptr;
};

}  // namespace solo
