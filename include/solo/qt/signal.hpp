#pragma once

#include <QObject>
#include <QPointer>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include "solo/job/detail/packed.hpp"
#include "solo/thread/completer.hpp"
#include "solo/thread/sender.hpp"

namespace solo {
namespace detail {

/// Disconnects when it is destroyed.
class Connected : Pinned {
 public:
  explicit Connected(QMetaObject::Connection connection) : connection_(std::move(connection)) {
    if (!connection_) throw ArgumentError("only a signal can be awaited, and this method is none");
  }
  ~Connected() { QObject::disconnect(connection_); }

 private:
  QMetaObject::Connection connection_;
};

/// The error of a wait for a signal whose sender has gone.
SourceLost sender_lost(const QMetaObject& sender);

/// Each class has its own, and it is private.
template <class T>
constexpr bool is_private_tag() {
  return std::string_view(__PRETTY_FUNCTION__).find("::QPrivateSignal") != std::string_view::npos;
}

/// Passes on a signal's `Args` to a `Completer` or a `Sender`, on the thread that emits it.
template <class... Args>
struct Emission {
  using Value = typename Packed<Args...>::type;
  using Event = std::conditional_t<std::is_void_v<Value>, std::monostate, Value>;

  template <class O, class Signal, class Target>
  static QMetaObject::Connection forward(const QPointer<O>& sender, Signal signal, Target target) {
    if (!sender) throw sender_lost(O::staticMetaObject);
    // Qt destroys the slot with its sender.
    const std::shared_ptr<Target> held(new Target(std::move(target)), [](const Target* orphan) {
      orphan->fail(sender_lost(O::staticMetaObject));
      delete orphan;
    });
    return QObject::connect(sender.data(), signal, [held](const Args&... args) noexcept {
      if constexpr (std::same_as<Target, Sender<Event>>) {
        held->send(Event(args...));
      } else {
        (*held)(Event(args...));
      }
    });
  }
};

template <class Taken, class... Rest>
struct WithoutTag {
  using type = Taken;
};
template <class... Taken, class Next, class... Rest>
  requires(!is_private_tag<Next>())
struct WithoutTag<Emission<Taken...>, Next, Rest...>
    : WithoutTag<Emission<Taken..., std::remove_cvref_t<Next>>, Rest...> {};

template <class... Args>
using EmissionOf = typename WithoutTag<Emission<>, Args...>::type;

template <class E, class O, class Signal>
Task<typename E::Value> await_signal(QPointer<O> sender, Signal signal) {
  std::optional<Connected> connected;
  const auto connect = [&](Completer<typename E::Event> reply) {
    connected.emplace(E::forward(sender, signal, std::move(reply)));
  };
  co_return static_cast<typename E::Value>(co_await from_callback<typename E::Event>(connect));
}

template <class E, class O, class Signal>
class SignalSource final : public Source<typename E::Event> {
 public:
  SignalSource(O* sender, Signal signal) : sender_(sender), signal_(signal) {}

  void subscribe(LoopCore& loop) override {
    if (loop.is_shut_down()) throw_state_error("a signal was followed after its loop had gone");
    connected_.emplace(E::forward(sender_, signal_, events_.remote(*loop.host())));
  }
  void unsubscribe() override {
    events_.close();
    connected_.reset();
  }
  Task<std::optional<typename E::Event>> next() override { return stream_.next(); }

 private:
  QPointer<O> sender_;
  Signal signal_;
  Channel<typename E::Event> events_;
  Stream<typename E::Event> stream_ = events_.stream();
  std::optional<Connected> connected_;
};

}  // namespace detail

/// A task that connects when it is awaited, and gives the next emission's argument, a tuple of
/// several, or nothing. The sender may live on any thread, and the body never resumes inside the
/// emitting call. Cancelling the job disconnects. If the sender is destroyed it throws
/// `SourceLost`.
template <std::derived_from<QObject> O, class Declarer, class... Args>
  requires std::derived_from<O, Declarer>
auto next_signal(O* sender, void (Declarer::*signal)(Args...)) {
  return detail::await_signal<detail::EmissionOf<Args...>>(QPointer<O>(sender), signal);
}

/// The same as a stream for `ctx.each`, from the moment that it is followed. Emissions queue while
/// the reader is busy. One with no arguments is a `std::monostate`.
template <std::derived_from<QObject> O, class Declarer, class... Args>
  requires std::derived_from<O, Declarer>
auto signal_stream(O* sender, void (Declarer::*signal)(Args...)) {
  using E = detail::EmissionOf<Args...>;
  return Stream<typename E::Event>(
      detail::make_ref<detail::SignalSource<E, O, decltype(signal)>>(sender, signal));
}

}  // namespace solo
