#pragma once

#include <QObject>
#include <QProperty>
#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "solo/view/selection.hpp"

namespace solo {

/// A value for Qt's property bindings that follows a selection, and that nothing else can write.
/// It belongs to the loop's thread, and keeps its last value when the controller goes.
template <class T>
class Property {
 public:
  Property() = default;
  /// Also emits the owner's signal after each change.
  template <std::derived_from<QObject> O>
  Property(O* owner, void (O::*changed)()) : announce_([=] { (owner->*changed)(); }) {}
  Property(const Property&) = delete;
  Property& operator=(const Property&) = delete;

  /// Takes `convert(value)` of this selection from now on, in place of any earlier one.
  template <class U, class Convert = std::identity>
    requires std::convertible_to<std::invoke_result_t<Convert&, const U&>, T>
  void follow(const Selection<U>& selection, Convert convert = {}) {
    const Callback<void(const U&)> take = [this, convert](const U& selected) mutable {
      set(std::invoke(convert, selected));
    };
    subscription_ = selection.subscribe(take);
    take(selection.value());
  }

  /// A binding that calls this depends on the property.
  T value() const { return value_.value(); }
  /// It refuses values and bindings.
  QBindable<T> bindable() const { return QBindable<T>(&value_); }

 private:
  void set(T next) {
    if constexpr (std::equality_comparable<T>) {
      if (next == value_.valueBypassingBindings()) return;
    }
    value_.setValue(std::move(next));
    if (announce_) announce_();
  }

  QProperty<T> value_;
  Callback<void()> announce_;
  Subscription subscription_;
};

}  // namespace solo

// clang-format off
/// Declares a read-only `Q_PROPERTY` with `name()`, `nameBindable()` and the signal `nameChanged`.
/// Behind it is the `solo::Property` `name_`, which the class tells what to `follow`. What comes
/// after it is private.
#define SOLO_PROPERTY(Type, name)                                              \
  Q_PROPERTY(Type name READ name NOTIFY name##Changed BINDABLE name##Bindable) \
 public:                                                                       \
  Type name() const { return name##_.value(); }                                \
  QBindable<Type> name##Bindable() const { return name##_.bindable(); }        \
  Q_SIGNAL void name##Changed();                                               \
 private:                                                                      \
  solo::Property<Type> name##_{this, &std::remove_pointer_t<decltype(this)>::name##Changed};
// clang-format on
