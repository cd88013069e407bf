#pragma once

#include <atomic>
#include <concepts>
#include <stop_token>

#include "solo/job/detail/beacon.hpp"
#include "solo/job/detail/body.hpp"

namespace solo {
namespace detail {

/// The one answer of a callback API.
class AnyReply : public Beacon {
 public:
  const char* what() const noexcept final { return "a callback"; }
  bool abandon() noexcept final;

  /// The first caller may store an answer, and must then light the beacon.
  bool claim() noexcept { return !is_claimed_.exchange(true); }
  bool fail(const Failed& failure) noexcept;

  void add_completer() noexcept { completers_.fetch_add(1, std::memory_order_relaxed); }
  void remove_completer() noexcept;

  std::stop_source stop;

 private:
  std::atomic<bool> is_claimed_ = false;
  std::atomic<std::size_t> completers_ = 0;
};

template <class T>
struct Reply final : AnyReply {
  Slot<T> value;
};

}  // namespace detail

/// Ends the wait of `from_callback`. Its copies may go to any thread and may outlive the loop. The
/// first answer counts; if the last copy goes without one, the wait throws `SourceLost`.
template <class T = void>
class Completer {
 public:
  Completer(const Completer& other) noexcept : Completer(other.core_) {}
  Completer& operator=(Completer other) noexcept {
    std::swap(core_, other.core_);
    return *this;
  }
  ~Completer() { core_->remove_completer(); }

  /// Gives the value. Returns false, leaving its argument alone, if an answer has been given or
  /// the job has stopped waiting.
  template <std::convertible_to<T> U = T>
    requires(!std::is_void_v<T>)
  bool operator()(U&& value) const noexcept {
    if (!core_->claim()) return false;
    try {
      core_->value.set(std::forward<U>(value));
    } catch (...) {
      core_->error = std::current_exception();
    }
    core_->light();
    return true;
  }
  bool operator()() const noexcept
    requires std::is_void_v<T>
  {
    if (!core_->claim()) return false;
    core_->light();
    return true;
  }

  /// The same, but the wait throws `error`, which is an exception or an `exception_ptr`.
  template <class E>
  bool fail(E error) const {
    return core_->fail(detail::failure_of(std::move(error)));
  }

  /// Stopped, on the loop's thread, if the job stops waiting before an answer.
  std::stop_token stop_token() const noexcept { return core_->stop.get_token(); }

 private:
  friend struct detail::Access;
  explicit Completer(detail::Ref<detail::Reply<T>> core) noexcept : core_(std::move(core)) {
    core_->add_completer();
  }

  detail::Ref<detail::Reply<T>> core_;
};

namespace detail {

template <class T, class F>
Task<T> await_callback(F begin) {
  const auto reply = make_ref<Reply<T>>();
  static_cast<void>(begin(Access::make<Completer<T>>(reply)));
  co_await BeaconWait::Request{reply.get()};
  co_return reply->value.take();
}

}  // namespace detail

/// Awaits a callback API: calls `begin(completer)` on the loop's thread, and gives the answer.
/// Cancelling the job ends the wait at once, so the operation must not borrow the body's locals;
/// inside `ctx.join` it may.
template <class T = void, std::invocable<Completer<T>> F>
auto from_callback(F&& begin) {
  return detail::checked<F>(detail::await_callback<T, std::decay_t<F>>(std::forward<F>(begin)));
}

}  // namespace solo
