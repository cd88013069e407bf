#include "solo/qt/objects.hpp"

#include <QMetaProperty>
#include <QThread>
#include <string>

#include "solo/qt/loop.hpp"
#include "solo/qt/signal.hpp"

namespace solo::detail {

SourceLost sender_lost(const QMetaObject& sender) {
  return SourceLost(std::string("a ") + sender.className() +
                    " was destroyed or disconnected while a job waited for its signal");
}

void tie_to(QObject& object, std::shared_ptr<void> held) {
  // A child would be lost to `qDeleteAll(children())`, and a connection from the object to its
  // `disconnect()`. One to the object, from a sender that is never destroyed, lasts as long as it.
  static const QObject* const lasting = new QObject;
  const auto tie = std::make_shared<std::shared_ptr<void>>(std::move(held));
  QObject::connect(lasting, &QObject::destroyed, &object, [tie] {});
  // A widget deletes its children before it gives up its connections, but after this signal.
  QObject::connect(
      &object, &QObject::destroyed, &object, [tie] { tie->reset(); }, Qt::DirectConnection);
}

void BindingCourier::keep(Subscription subscription) {
  struct Kept : Pinned {
    Kept(std::shared_ptr<BindingCourier> its_courier, Subscription its_subscription) noexcept
        : courier(std::move(its_courier)), subscription(std::move(its_subscription)) {}
    ~Kept() {
      const std::lock_guard lock(courier->mutex_);
      courier->target_ = nullptr;
    }
    std::shared_ptr<BindingCourier> courier;
    Subscription subscription;
  };
  tie_to(*target_, std::make_shared<Kept>(shared_from_this(), std::move(subscription)));
}

bool BindingCourier::is_here() {
  Callback<void()> outdated;
  const std::lock_guard lock(mutex_);
  if (target_ == nullptr || target_->thread() != QThread::currentThread()) return false;
  std::swap(latest_, outdated);
  return true;
}

void BindingCourier::send(Callback<void()> call) {
  const std::lock_guard lock(mutex_);
  if (target_ == nullptr) return;
  std::swap(latest_, call);
  if (call) return;
  QMetaObject::invokeMethod(
      target_, [self = shared_from_this()] { self->deliver(); }, Qt::QueuedConnection);
}

void BindingCourier::deliver() noexcept {
  std::unique_lock lock(mutex_);
  const Callback<void()> call = std::exchange(latest_, nullptr);
  lock.unlock();
  try {
    if (call) call();
  } catch (...) {
    log_uncaught(Failed(std::current_exception()));
  }
}

Callback<void(const QVariant&)> property_writer(QObject& object, const char* name) {
  const QMetaObject& type = *object.metaObject();
  const QMetaProperty property = type.property(name != nullptr ? type.indexOfProperty(name) : -1);
  const std::string full = std::string(type.className()) + "::" + (name != nullptr ? name : "");
  if (!property.isWritable()) throw ArgumentError(full + " is no property that can be written");
  return [&object, property, full](const QVariant& value) {
    // The destructor of the class that declares it has run.
    if (property.propertyIndex() >= object.metaObject()->propertyCount()) return;
    if (!property.write(&object, value)) {
      throw ArgumentError(full + " cannot take a " + value.metaType().name());
    }
  };
}

}  // namespace solo::detail
