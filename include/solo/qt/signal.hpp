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

#include "solo/export.hpp"
#include "solo/job/custom_wait.hpp"
#include "solo/job/detail/packed.hpp"
#include "solo/job/stream.hpp"
#include "solo/loop/detail/platform.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {
namespace detail {

/// The error of a wait for a signal whose sender has gone.
SOLO_QT_API SourceLost sender_lost(const QMetaObject& sender);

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
    reader_.wake();
  }
  /// The reader gets `error` after the emissions so far.
  void fail(const std::exception_ptr& error) noexcept {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    reader_.wake();
  }

  /// An emission leaves the queue only when it is delivered.
  class Next {
   public:
    explicit Next(Emissions& heard) noexcept : heard_(&heard) {}
    Next(Next&& other) noexcept : heard_(other.heard_) {}
    ~Next() {
      if (is_reader_) heard_->has_reader_ = false;
    }

    static const char* what() noexcept { return "a signal"; }
    bool ready(Waker& waker) {
      if (!is_reader_ && heard_->has_reader_) throw StateError("a Stream has one reader at a time");
      is_reader_ = heard_->has_reader_ = true;
      const std::lock_guard lock(heard_->mutex_);
      if (!heard_->events_.empty() || heard_->error_) return true;
      heard_->reader_ = waker.remote();
      return false;
    }
    Event take() {
      const std::lock_guard lock(heard_->mutex_);
      if (heard_->events_.empty()) std::rethrow_exception(heard_->error_);
      Event event = std::move(heard_->events_.front());
      heard_->events_.pop_front();
      return event;
    }

   private:
    Emissions* heard_;
    bool is_reader_ = false;
  };

 private:
  std::mutex mutex_;
  std::deque<Event> events_;
  std::exception_ptr error_;
  RemoteWaker reader_;
  /// Only for the loop's thread.
  bool has_reader_ = false;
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

  void disconnect() { QObject::disconnect(connection_); }
  auto next() const { return typename Emissions<Event>::Next(*heard_); }

 private:
  std::shared_ptr<Emissions<Event>> heard_ = std::make_shared<Emissions<Event>>();
  QMetaObject::Connection connection_;
};

/// Each class has its own, and it is private.
template <class T>
constexpr bool is_private_tag() {
  return std::string_view(SOLO_SIGNATURE).find("::QPrivateSignal") != std::string_view::npos;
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
class SignalSource {
 public:
  explicit SignalSource(H hearing) : hearing_(std::move(hearing)) {}

  void unsubscribe() {
    hearing_.disconnect();
    has_ended_ = true;
  }
  Task<std::optional<typename H::Event>> next() {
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
  return make_stream<detail::SignalSource<H>>(H(sender, signal, Qt::ConnectionType()));
}

}  // namespace solo

SOLO_END_COROUTINES
