#include "solo/qt/detail/event_route.hpp"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>
#include <QEvent>
#include <QThread>

#include "solo/qt/loop.hpp"

namespace solo::detail {
namespace {

/// The way back to a coroutine by a posted event.
class EventRoute final : public Route, public ListLink<EventRoute> {
 public:
  struct Arrival final : QEvent {
    explicit Arrival(EventRoute& of) : QEvent(QEvent::User), route(of) {}
    Ref<EventRoute> route;
  };

  EventRoute(Guest& guest, QObject& receiver) noexcept : Route(guest), receiver_(receiver) {}

  void wake() noexcept override { QCoreApplication::postEvent(&receiver_, new Arrival(*this)); }
  void close() noexcept override {
    Route::close();
    unlink_if_linked();
  }

  using Route::arrive;
  using Route::give_up;

 private:
  QObject& receiver_;
};

/// Receives the events of one thread's routes, and ends their waits before that thread's event loop
/// is gone.
class Harbour final : public QObject {
 public:
  static Harbour& of_this_thread(QAbstractEventDispatcher& dispatcher) {
    if (own == nullptr) own = new Harbour(dispatcher);
    return *own;
  }
  ~Harbour() override {
    is_closing_ = true;
    while (EventRoute* const route = routes_.pop_front()) Ref(route)->give_up();
    own = nullptr;
  }

  Ref<Route> make_route(Guest& guest) {
    if (is_closing_) throw_shutdown();
    auto route = make_ref<EventRoute>(guest, *this);
    routes_.push_back(*route);
    return route;
  }

 private:
  explicit Harbour(QAbstractEventDispatcher& dispatcher) : QObject(&dispatcher) {
    // The main thread's dispatcher goes too late for the widgets among a coroutine's locals.
    const QCoreApplication* const application = QCoreApplication::instance();
    if (application != nullptr && application->thread() == thread()) {
      qAddPostRoutine([] { delete own; });
    }
  }

  void customEvent(QEvent* event) override {
    try {
      static_cast<EventRoute::Arrival*>(event)->route->arrive();
    } catch (...) {
      log_uncaught(Failed(std::current_exception()));
    }
  }

  static inline thread_local Harbour* own = nullptr;
  List<EventRoute> routes_;
  bool is_closing_ = false;
};

}  // namespace

Ref<Route> find_event_route(Guest& guest, const Loop* host) {
  if (host != nullptr && dynamic_cast<const QtLoop*>(host) == nullptr) return nullptr;
  QAbstractEventDispatcher* const dispatcher = QAbstractEventDispatcher::instance();
  return dispatcher != nullptr ? Harbour::of_this_thread(*dispatcher).make_route(guest) : nullptr;
}

}  // namespace solo::detail
