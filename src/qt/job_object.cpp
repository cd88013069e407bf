#include "solo/qt/job_object.hpp"

#include <QAbstractEventDispatcher>
#include <utility>

namespace solo {

JobObject::JobObject(AnyJob job) : job_(std::move(job)) {
  on_end_ = job_.when_finished([this] {
    delete std::exchange(looking_, nullptr);
    Q_EMIT statusChanged();
  });
}

JobObject::~JobObject() { on_end_(); }

QString JobObject::status() {
  if (const AnyOutcome* const outcome = job_.outcome()) {
    if (outcome->is_done()) return QStringLiteral("done");
    return outcome->is_failed() ? QStringLiteral("failed") : QStringLiteral("cancelled");
  }
  if (job_.is_running()) return QStringLiteral("running");
  look_for_start();
  return QStringLiteral("queued");
}

// A job does not announce its start, which would cost every job. Only one that a view shows as
// queued is looked at, each time that Qt's event loop goes round.
void JobObject::look_for_start() {
  const auto* const dispatcher = QAbstractEventDispatcher::instance();
  if (looking_ != nullptr || dispatcher == nullptr) return;
  looking_ = new QObject(this);
  const auto look = [this] {
    if (!job_.is_running()) return;
    delete std::exchange(looking_, nullptr);
    Q_EMIT statusChanged();
  };
  connect(dispatcher, &QAbstractEventDispatcher::awake, looking_, look);
  connect(dispatcher, &QAbstractEventDispatcher::aboutToBlock, looking_, look);
}

QString JobObject::error() const {
  const AnyOutcome* const outcome = job_.outcome();
  if (outcome == nullptr || outcome->is_done()) return {};
  return QString::fromStdString(outcome->is_failed() ? outcome->failed().message()
                                                     : job_.outcome_text());
}

}  // namespace solo
