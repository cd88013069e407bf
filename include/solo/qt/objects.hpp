#pragma once

#include <QObject>
#include <QPointer>
#include <QVariant>
#include <concepts>
#include <functional>
#include <memory>
#include <utility>

#include "solo/thread/remote.hpp"
#include "solo/view/selection.hpp"

// Ties selections and controllers to the lives of QObjects.
namespace solo {
namespace detail {

/// Throws unless the object exists and lives on this thread.
void require_local(const QObject* object);
/// Drops `held` when `object` is destroyed, before its children are.
void tie_to(QObject& object, std::shared_ptr<void> held);
/// A setter of the property. An argument error if the object has no such one that can be written.
Callback<void(const QVariant&)> property_writer(QObject& object, const char* name);
void delay_quit(Callback<void()> close, RemoteJob<> closed);

}  // namespace detail

/// Calls `setter` with the selected value: at once, and whenever it changes, for as long as
/// `target` lives. `setter` is a method of the target, or a callable that takes the value.
template <class T, std::derived_from<QObject> O, class F>
  requires std::invocable<F&, O*, const T&> || std::invocable<F&, const T&>
void bind(const Selection<T>& selection, O* target, F setter) {
  detail::require_local(target);
  const Callback<void(const T&)> set = [=, setter = std::move(setter)](const T& value) mutable {
    if constexpr (std::invocable<F&, O*, const T&>) {
      std::invoke(setter, target, value);
    } else {
      setter(value);
    }
  };
  detail::tie_to(*target, std::make_shared<Subscription>(selection.subscribe(set)));
  set(selection.value());
}

/// The same for the target's `Q_PROPERTY` of that name.
template <class T>
void bind(const Selection<T>& selection, QObject* target, const char* property) {
  detail::require_local(target);
  solo::bind(selection, target,
             [write = detail::property_writer(*target, property)](const T& value) {
               write(QVariant::fromValue(value));
             });
}

/// `solo::make`, with `owner` in the place of the `Owned` handle: its destruction drops the
/// controller. A class of your own can hold the handle in a member instead.
template <class C, class... Args>
C& make_owned_by(QObject* owner, Loop& loop, Args&&... args) {
  detail::require_local(owner);
  const auto owned = std::make_shared<Owned<C>>(make<C>(loop, std::forward<Args>(args)...));
  detail::tie_to(*owner, owned);
  return **owned;
}

/// When the application is asked to quit, by `quit()` or its last window, it first closes the
/// controller and goes on handling events until that is over, also if its owner has dropped it.
/// `exit()` does not wait. Call it on the main thread; the controller may be on any.
template <class C>
void close_before_quit(Remote<C> controller, CloseMode mode = CloseMode::drain) {
  detail::delay_quit([controller, mode] { controller.call(&AnyController::close, mode); },
                     controller.call(&detail::closing_of));
}

}  // namespace solo
