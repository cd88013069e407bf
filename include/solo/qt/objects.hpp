#pragma once

#include <QObject>
#include <QVariant>
#include <concepts>
#include <functional>
#include <memory>
#include <mutex>
#include <typeinfo>
#include <utility>

#include "solo/controller/owned.hpp"
#include "solo/export.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/qt/detail/wait.hpp"
#include "solo/view/selection.hpp"

// Ties selections and controllers to the lives of QObjects.
namespace solo {
namespace detail {

/// Drops `held` when `object` is destroyed, before its children are.
SOLO_QT_API void tie_to(QObject& object, std::shared_ptr<void> held);

/// Takes calls to an object that may move to another thread, and be destroyed there.
class SOLO_QT_API BindingCourier : public std::enable_shared_from_this<BindingCourier> {
 public:
  explicit BindingCourier(QObject& target) noexcept : target_(&target) {}

  /// Keeps the subscription for as long as the target lives.
  void keep(Subscription subscription);
  /// Whether the target lives on this thread, so that it can be called at once. If so, the call
  /// that is on its way is out of date, and is dropped.
  bool is_here();
  /// Has the target's thread make this call, in place of one that it has not made yet.
  void send(Callback<void()> call);

 private:
  void deliver() noexcept;

  std::mutex mutex_;
  QObject* target_;
  Callback<void()> latest_;
};

/// Tells an object from what is left of it while the destructors of its bases run.
template <class O>
class WholeObject {
 public:
  explicit WholeObject(O& object)
      : object_(&object), is_derived_(!same_type(typeid(object), typeid(O))) {}

  /// Null from then on.
  O* get() const {
    return is_derived_ && same_type(typeid(*object_), typeid(O)) ? nullptr : cast_to<O>(object_);
  }

 private:
  QObject* object_;
  bool is_derived_;
};

/// A setter of the property. An argument error if the object has no such one that can be written.
SOLO_QT_API Callback<void(const QVariant&)> property_writer(QObject& object, const char* name);

}  // namespace detail

/// Calls `setter` with the selected value: at once, and whenever it changes, until the destructor
/// of `target`'s class has run. `setter` is a method of the target, or a callable that takes the
/// value. If the target moves to another thread it is called there, with the latest value.
template <class T, std::derived_from<QObject> O, class F>
  requires std::invocable<F&, O*, const T&> || std::invocable<F&, const T&>
void bind(const Selection<T>& selection, O* target, F setter) {
  detail::require_local(target);
  const Callback<void(const T&)> set = [whole = detail::WholeObject<O>(*target),
                                        setter = std::move(setter)](const T& value) mutable {
    O* const object = whole.get();
    if (object == nullptr) return;
    if constexpr (std::invocable<F&, O*, const T&>) {
      std::invoke(setter, object, value);
    } else {
      setter(value);
    }
  };
  const auto courier = std::make_shared<detail::BindingCourier>(*target);
  courier->keep(selection.subscribe([courier, set](const T& value) {
    if (courier->is_here()) return set(value);
    courier->send([set, value] { set(value); });
  }));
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

}  // namespace solo
