#pragma once

#include <QMetaMethod>
#include <QObject>
#include <QPointer>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "solo/export.hpp"
#include "solo/job/custom_wait.hpp"
#include "solo/job/task.hpp"
#include "solo/loop/callback.hpp"

namespace solo {
namespace detail {

/// Waits until something is true of an object of this thread. It asks at once, and on the turn
/// after each of the signals, so it does not matter which of them came before.
class SOLO_QT_API ConditionWait {
 public:
  ConditionWait(const char* name, QObject* object, std::vector<QMetaMethod> changes,
                Callback<bool()> is_met);

  const char* what() const noexcept { return name_; }
  bool ready(Waker& waker);
  /// Throws `SourceLost` if the object was destroyed.
  void take() const;

 private:
  const char* name_;
  QPointer<QObject> object_;
  std::vector<QMetaMethod> changes_;
  Callback<bool()> is_met_;
  std::unique_ptr<QObject> relay_;
};

SOLO_QT_API Task<> await_condition(ConditionWait wait);

}  // namespace detail

/// A task that ends once `condition()` is true. It asks at once, and after each of the object's
/// `changes`, so no signal can have come too early. If the object, which lives on this thread, is
/// destroyed first it throws `SourceLost`.
template <std::derived_from<QObject> O, std::predicate F, class... Signals>
  requires(sizeof...(Signals) > 0 && (std::is_member_function_pointer_v<Signals> && ...))
auto wait_until(O* object, F&& condition, Signals... changes) {
  return detail::checked<F>(detail::await_condition({"the state of a QObject",
                                                     object,
                                                     {QMetaMethod::fromSignal(changes)...},
                                                     std::forward<F>(condition)}));
}

}  // namespace solo
