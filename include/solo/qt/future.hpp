#pragma once

#include <QFuture>
#include <QFutureWatcher>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/copyable.hpp"
#include "solo/job/task.hpp"
#include "solo/qt/detail/wait.hpp"

namespace solo {

/// A future whose producer is sure to finish it, also once it is cancelled. `to_its_end` makes one.
template <class T>
struct FinishingFuture {
  /// It holds a copy of the `future`.
  explicit FinishingFuture(QFuture<T> awaited) : future(std::move(awaited)) {}
  /// What a `co_await` waits for.
  QFuture<T> future;
};

/// Awaiting this is like awaiting `future`, but a cancelled body always waits until it has
/// finished: for a `QPromise` whose thread uses something that the job would otherwise release.
template <class T>
FinishingFuture<T> to_its_end(QFuture<T> future) {
  return FinishingFuture<T>(std::move(future));
}

namespace detail {

class SOLO_QT_API AnyFutureWait : public QtWait {
 public:
  const char* what() const noexcept final { return "a QFuture"; }

 protected:
  AnyFutureWait(QFutureInterfaceBase future, bool is_sure_to_finish);
  ~AnyFutureWait() = default;

 private:
  void begin() final;
  void stop() noexcept final;
  void wait_out() noexcept final;

  /// Ends the wait if the future has finished, or is cancelled and nobody works on it.
  void review() noexcept;
  bool may_run_on_global_pool() const;

  QFutureInterfaceBase future_;
  QFutureWatcher<void> watcher_;
  bool is_sure_to_finish_;
  bool is_continuation_ = false;
};

template <class T>
class FutureWait final : public AnyFutureWait {
 public:
  FutureWait(QFuture<T> future, bool is_sure_to_finish)
      : AnyFutureWait(QFutureInterfaceBase::get(future), is_sure_to_finish),
        future_(std::move(future)) {}

  T result() {
    rethrow_any();
    if constexpr (!std::is_void_v<T>) {
      if (future_.resultCount() == 0) throw SourceLost("a QFuture finished without a result");
      if constexpr (Copyable<T>) {
        return future_.result();
      } else {
        return future_.takeResult();
      }
    }
  }

 private:
  /// It keeps the results, which the untyped interface does not.
  QFuture<T> future_;
};

/// A body awaits a `QFuture` on a `QtLoop`, and gets its first result or its exception. Cancelling
/// the job cancels the future, and the body stops once QtConcurrent has stopped working on it. A
/// future that somebody else cancels, or that finishes empty, throws `SourceLost`.
template <class T>
struct Adapter<QFuture<T>> {
  static FutureWait<T> adapt(QFuture<T> future) { return {std::move(future), false}; }
};

template <class T>
struct Adapter<FinishingFuture<T>> {
  static FutureWait<T> adapt(const FinishingFuture<T>& awaited) { return {awaited.future, true}; }
};

}  // namespace detail
}  // namespace solo
