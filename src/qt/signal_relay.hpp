#pragma once

#include <QMetaMethod>
#include <QObject>
#include <utility>

#include "solo/loop/callback.hpp"

namespace solo::detail {

/// Leads signals that are known only at run time to a callable, which must not throw. That gets the
/// signal's first argument if it is an `int`, and otherwise zero.
class SignalRelay final : public QObject {
  Q_OBJECT

 public:
  explicit SignalRelay(Callback<void(int)> listener) : listener_(std::move(listener)) {}

  void listen(const QObject* sender, const QMetaMethod& signal) {
    const bool gives_int = signal.parameterType(0) == QMetaType::Int;
    const int slot = staticMetaObject.indexOfSlot(gives_int ? "hear(int)" : "hear()");
    connect(sender, signal, this, staticMetaObject.method(slot));
  }
  /// Returns whether the sender has a signal of this signature.
  bool listen(const QObject* sender, const char* signature) {
    const QMetaObject& type = *sender->metaObject();
    const int index = type.indexOfSignal(signature);
    if (index >= 0) listen(sender, type.method(index));
    return index >= 0;
  }

 private Q_SLOTS:
  void hear(int value = 0) { listener_(value); }

 private:
  Callback<void(int)> listener_;
};

}  // namespace solo::detail
