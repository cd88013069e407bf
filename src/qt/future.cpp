#include "solo/qt/future.hpp"

#include <QAbstractEventDispatcher>
#include <QException>
#include <QFutureWatcher>
#include <optional>

#include "solo/qt/detail/operation.hpp"

namespace solo::detail {
namespace {

/// Qt wraps what is no `QException`, and marks a future that has failed as cancelled too.
void report_end(QFuture<void>& finished, QtOperation& operation) noexcept {
  try {
    finished.waitForFinished();
    if (!finished.isCanceled()) return operation.end(nullptr, false);
    operation.end(std::make_exception_ptr(SourceLost("a QFuture was cancelled")), true);
  } catch (const QUnhandledException& wrapper) {
    operation.end(wrapper.exception() ? wrapper.exception() : std::current_exception(), false);
  } catch (...) {
    operation.end(std::current_exception(), false);
  }
}

/// Cancels the future unless it has finished, at the latest when it is destroyed: a job that is
/// already cancelled never gets as far as the wait.
class Claim {
 public:
  explicit Claim(const QFuture<void>& claimed) : future(claimed) {}
  Claim(Claim&& other) noexcept : future(std::exchange(other.future, std::nullopt)) {}
  ~Claim() { cancel(); }

  void cancel() {
    if (future && !future->isFinished()) future->cancel();
  }

  std::optional<QFuture<void>> future;
};

Task<> await_claimed(Claim claim) {
  if (QAbstractEventDispatcher::instance() == nullptr) {
    throw StateError("a QFuture can be awaited only by a job on a solo::QtLoop");
  }
  const auto operation = make_ref<QtOperation>("a QFuture", [&claim] { claim.cancel(); });
  QFutureWatcher<void> watcher;
  QObject::connect(&watcher, &QFutureWatcherBase::finished,
                   [&] { report_end(*claim.future, *operation); });
  watcher.setFuture(*claim.future);
  co_await BeaconWait::Request{operation.get()};
}

}  // namespace

Task<> await_future_end(QFuture<void> future) { return await_claimed(Claim(future)); }

}  // namespace solo::detail
