#include "solo/qt/future.hpp"

#include <QException>
#include <QThread>
#include <QThreadPool>
#include <QTimer>

namespace solo::detail {
namespace {

/// Qt has no signal for a pool that has become idle.
constexpr int pool_check_ms = 5;

/// Null if there is none. Qt wraps what is no `QException`.
std::exception_ptr error_of(QFutureInterfaceBase& future) noexcept {
  const QMutexLocker lock(&future.mutex());
  if (!future.hasException()) return nullptr;
  try {
    std::rethrow_exception(future.exceptionStore().exception());
  } catch (const QUnhandledException& wrapper) {
    return wrapper.exception() ? wrapper.exception() : std::current_exception();
  } catch (...) {
    return std::current_exception();
  }
}

/// From Qt 6.10 a cancellation can reach the head of a chain of `then`.
template <class Future>
void cancel_from_head(Future future) {
  if constexpr (requires { future.cancelChain(); }) {
    future.cancelChain();
  } else {
    future.cancel();
  }
}

QFuture<void> as_future(const QFutureInterfaceBase& future) {
  return QFutureInterface<void>(future).future();
}

bool is_pending(const QFutureInterfaceBase& future) {
  return future.queryState(QFutureInterfaceBase::Pending);
}

/// `QtConcurrent::run` names its pool, and `map` and its relatives count their items.
bool is_concurrent_work(const QFutureInterfaceBase& future) {
  return !is_pending(future) && (future.threadPool() != nullptr || future.progressMaximum() > 0);
}

}  // namespace

AnyFutureWait::AnyFutureWait(QFutureInterfaceBase future, bool is_sure_to_finish)
    : future_(std::move(future)), is_sure_to_finish_(is_sure_to_finish) {}

void AnyFutureWait::begin() {
  is_continuation_ = is_pending(future_);
  if (future_.isFinished()) return review();
  QObject::connect(&watcher_, &QFutureWatcherBase::finished, context(), [this] { review(); });
  QObject::connect(&watcher_, &QFutureWatcherBase::canceled, context(), [this] { review(); });
  watcher_.setFuture(as_future(future_));
}

void AnyFutureWait::stop() noexcept {
  if (!future_.isFinished()) cancel_from_head(as_future(future_));
  review();
}

bool AnyFutureWait::may_run_on_global_pool() const {
  // A continuation does not tell what is at the head of its chain.
  if (!is_continuation_ && !is_concurrent_work(future_)) return false;
  const QThreadPool* const pool = QThreadPool::globalInstance();
  return pool != nullptr && pool->activeThreadCount() > 0;
}

void AnyFutureWait::review() noexcept {
  if (!future_.isFinished()) {
    if (!future_.isCanceled() || is_sure_to_finish_ || is_concurrent_work(future_)) return;
    if (may_run_on_global_pool()) {
      return QTimer::singleShot(pool_check_ms, context(), [this] { review(); });
    }
  }
  // Qt marks a future that has failed as cancelled too.
  if (std::exception_ptr error = error_of(future_)) return end(std::move(error));
  if (!future_.isCanceled()) return end();
  end_aborted(std::make_exception_ptr(SourceLost("a QFuture was cancelled")));
}

void AnyFutureWait::wait_out() noexcept {
  // No event is delivered here, so only other threads can be waited for.
  const bool has_own_pool = !is_pending(future_) && future_.threadPool() != nullptr;
  while (!future_.isFinished() && (has_own_pool || may_run_on_global_pool())) QThread::msleep(1);
  review();
}

}  // namespace solo::detail
