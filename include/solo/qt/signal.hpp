#pragma once

#include <QMetaMethod>
#include <QObject>
#include <concepts>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include "solo/job/detail/packed.hpp"
#include "solo/job/stream.hpp"
#include "solo/thread/completer.hpp"

namespace solo {
namespace detail {

/// The error of a wait for a signal whose sender has gone.
SourceLost sender_lost(const QMetaObject& sender);

/// Emissions on their way from the thread that emits them to one reader.
template <class Event>
class Emissions {
 public:
  template <class... Args>
  void add(const Args&... args) noexcept {
    const std::lock_guard lock(mutex_);
    if (error_) return;
    try {
      events_.emplace_back(args...);
    } catch (...) {
      error_ = std::current_exception();
    }
    if (reader_) (*reader_)();
  }
  /// The reader gets `error` after the emissions so far.
  void fail(const std::exception_ptr& error) noexcept {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    if (reader_) (*reader_)();
  }

  /// An emission leaves the queue only when it is delivered.
  Task<Event> next() {
    const auto wake_when_ready = [this](Completer<> reader) {
      const std::lock_guard lock(mutex_);
      if (!events_.empty() || error_) reader();
      reader_ = std::move(reader);
    };
    co_await from_callback(wake_when_ready);
    co_return take();
  }

 private:
  Event take() {
    const std::lock_guard lock(mutex_);
    if (events_.empty() && error_) std::rethrow_exception(error_);
    if (events_.empty()) throw StateError("a Stream has one reader at a time");
    Event event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

  std::mutex mutex_;
  std::deque<Event> events_;
  std::exception_ptr error_;
  std::optional<Completer<>> reader_;
};

/// Collects a signal's `Args`, from its construction to its destruction.
template <class... Args>
class Hearing {
 public:
  using Value = typename Packed<Args...>::type;
  using Event = std::conditional_t<std::is_void_v<Value>, std::monostate, Value>;

  template <class O, class Signal>
  Hearing(O* sender, Signal signal, Qt::ConnectionType repetition) {
    if (!QMetaMethod::fromSignal(signal).isValid()) {
      throw ArgumentError("only a signal can be awaited, and this method is none");
    }
    const auto lose = [heard = heard_](void* /*null*/) {
      heard->fail(std::make_exception_ptr(sender_lost(O::staticMetaObject)));
    };
    // Qt destroys the slot with its sender.
    const std::shared_ptr<void> connected(nullptr, lose);
    if (sender == nullptr) return;
    connection_ = QObject::connect(
        sender, signal, sender,
        [heard = heard_, connected](const Args&... args) noexcept { heard->add(args...); },
        static_cast<Qt::ConnectionType>(Qt::DirectConnection | repetition));
  }
  Hearing(Hearing&&) noexcept = default;
  ~Hearing() { disconnect(); }

  void disconnect() const { QObject::disconnect(connection_); }
  Task<Event> next() const { return heard_->next(); }

 private:
  std::shared_ptr<Emissions<Event>> heard_ = std::make_shared<Emissions<Event>>();
  QMetaObject::Connection connection_;
};

/// Each class has its own, and it is private.
template <class T>
constexpr bool is_private_tag() {
  return std::string_view(__PRETTY_FUNCTION__).find("::QPrivateSignal") != std::string_view::npos;
}

template <class Taken, class... Rest>
struct WithoutTag {
  using type = Taken;
};
template <class... Taken, class Next, class... Rest>
  requires(!is_private_tag<Next>())
struct WithoutTag<Hearing<Taken...>, Next, Rest...>
    : WithoutTag<Hearing<Taken..., std::remove_cvref_t<Next>>, Rest...> {};

template <class... Args>
using HearingOf = typename WithoutTag<Hearing<>, Args...>::type;

template <class H>
Task<typename H::Value> await_signal(H hearing) {
  co_return static_cast<typename H::Value>(co_await hearing.next());
}

template <class H>
class SignalSource final : public Source<typename H::Event> {
 public:
  explicit SignalSource(H hearing) : hearing_(std::move(hearing)) {}

  void unsubscribe() override {
    hearing_.disconnect();
    has_ended_ = true;
  }
  Task<std::optional<typename H::Event>> next() override {
    if (has_ended_) co_return std::nullopt;
    co_return co_await hearing_.next();
  }

 private:
  H hearing_;
  bool has_ended_ = false;
};

}  // namespace detail

/// A task that gives the first emission after this call: its argument, a tuple of several, or
/// nothing. The sender may live on any thread, and the body never resumes inside the emitting call.
/// Dropping the task or cancelling its job disconnects. If the sender is destroyed it throws
/// `SourceLost`.
template <std::derived_from<QObject> O, class Declarer, class... Args>
  requires std::derived_from<O, Declarer>
auto next_signal(O* sender, void (Declarer::*signal)(Args...)) {
  return detail::await_signal(detail::HearingOf<Args...>(sender, signal, Qt::SingleShotConnection));
}

/// Every emission after this call, as a stream. Emissions queue while the reader is busy. One with
/// no arguments is a `std::monostate`.
template <std::derived_from<QObject> O, class Declarer, class... Args>
  requires std::derived_from<O, Declarer>
auto signal_stream(O* sender, void (Declarer::*signal)(Args...)) {
  using H = detail::HearingOf<Args...>;
  return Stream<typename H::Event>(
      detail::make_ref<detail::SignalSource<H>>(H(sender, signal, Qt::ConnectionType())));
}

}  // namespace solo
