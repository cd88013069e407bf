#include "solo/qt/objects.hpp"

#include <QCoreApplication>
#include <QEvent>
#include <QMetaProperty>
#include <QThread>
#include <string>

#include "solo/qt/signal.hpp"

namespace solo::detail {
namespace {

/// Holds back the application's quit until a controller has closed, and then asks for it again.
class QuitDelay final : public QObject, Watcher {
 public:
  QuitDelay(QCoreApplication& application, Callback<void()> close, RemoteJob<> closed)
      : QObject(&application), close_(std::move(close)), closed_(std::move(closed)) {
    application.installEventFilter(this);
  }
  ~QuitDelay() override { Access::core(closed_)->unwatch(*this); }

 private:
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::Quit || watched != QObject::parent()) return false;
    if (closed_.is_finished()) return false;
    if (const auto close = std::exchange(close_, nullptr)) {
      close();
      if (!Access::core(closed_)->watch(*this)) return false;
    }
    event->ignore();
    return true;
  }

  void on_lit() noexcept override {
    QMetaObject::invokeMethod(this, &QCoreApplication::quit, Qt::QueuedConnection);
  }

  Callback<void()> close_;
  RemoteJob<> closed_;
};

/// A child, since a connection alone would be lost to its owner's `disconnect()`.
struct Tie final : QObject {
  using QObject::QObject;
  std::shared_ptr<void> held;
};

}  // namespace

SourceLost sender_lost(const QMetaObject& sender) {
  return SourceLost(std::string("a ") + sender.className() +
                    " was destroyed or disconnected while a job waited for its signal");
}

void require_local(const QObject* object) {
  if (object == nullptr) throw ArgumentError("solo was given a null QObject");
  if (object->thread() != QThread::currentThread()) {
    throw WrongThread("solo was given a QObject that lives on another thread");
  }
}

void tie_to(QObject& object, std::shared_ptr<void> held) {
  auto* const tie = new Tie(&object);
  tie->held = std::move(held);
  QObject::connect(&object, &QObject::destroyed, tie, [tie] { tie->held.reset(); });
}

Callback<void(const QVariant&)> property_writer(QObject& object, const char* name) {
  const QMetaObject& type = *object.metaObject();
  const QMetaProperty property = type.property(name != nullptr ? type.indexOfProperty(name) : -1);
  const std::string full = std::string(type.className()) + "::" + (name != nullptr ? name : "");
  if (!property.isWritable()) throw ArgumentError(full + " is no property that can be written");
  return [&object, property, full](const QVariant& value) {
    if (!property.write(&object, value)) {
      throw ArgumentError(full + " cannot take a " + value.metaType().name());
    }
  };
}

void delay_quit(Callback<void()> close, RemoteJob<> closed) {
  QCoreApplication* const application = QCoreApplication::instance();
  if (application == nullptr) throw StateError("close_before_quit needs the application object");
  require_local(application);
  new QuitDelay(*application, std::move(close), std::move(closed));
}

}  // namespace solo::detail
