#pragma once

#include <QFuture>
#include <type_traits>
#include <utility>

#include "solo/job/detail/copyable.hpp"
#include "solo/job/task.hpp"

namespace solo::detail {

/// Ends when the future has, and throws its exception.
Task<> await_future_end(QFuture<void> future);

/// A body awaits a `QFuture` on a `QtLoop`, and gets its first result or its exception. Cancelling
/// the job cancels the future, and the body stops once that has finished. A future that somebody
/// else cancels, or that finishes empty, throws `SourceLost`.
template <class T>
struct Adapter<QFuture<T>> {
  static Task<T> adapt(QFuture<T> future) {
    return value_after(await_future_end(QFuture<void>(future)), future);
  }

 private:
  static Task<T> value_after(Task<> end, QFuture<T> future) {
    co_await end;
    if constexpr (!std::is_void_v<T>) {
      if (future.resultCount() == 0) throw SourceLost("a QFuture finished without a result");
      if constexpr (Copyable<T>) {
        co_return future.result();
      } else {
        co_return future.takeResult();
      }
    }
  }
};

}  // namespace solo::detail
