#pragma once

#include <QLoggingCategory>
#include <memory>

#include "solo/export.hpp"
#include "solo/loop/loop.hpp"
#include "solo/qt/detail/event_route.hpp"

class QThreadPool;

namespace solo {

/// The category `solo`, where a `QtLoop` logs uncaught errors as critical.
SOLO_QT_API const QLoggingCategory& qt_log();

namespace detail {

/// Logs it as critical in that category. From any thread.
SOLO_QT_API void log_uncaught(const Failed& failure);

}  // namespace detail

/// A loop on the Qt event loop of the thread that makes it: the main thread once there is a
/// `QCoreApplication`, or a running `QThread`. No exception crosses Qt's dispatcher.
///
/// While a job or a listener blocks in a nested event loop, as in `QDialog::exec`, other jobs go
/// on. Destroy it on its thread, outside its own work; a variable of `main` does that.
class SOLO_QT_API QtLoop final : public Loop {
 public:
  /// A state error if the thread has no event dispatcher.
  QtLoop();
  ~QtLoop() override;

  /// The calling thread's loop, or its newest if it has several: for an object that is made where
  /// no loop can be passed, as in QML. A state error if there is none.
  static QtLoop& current();

  /// Has `offload` use this pool. Once that is destroyed, offloading fails with `SourceLost`.
  void set_thread_pool(QThreadPool& pool);

 private:
  class Pump;

  void wake() noexcept override;

  std::unique_ptr<Pump> pump_;
};

}  // namespace solo
