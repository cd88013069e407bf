#pragma once

#include <atomic>
#include <concepts>
#include <stop_token>

#include "solo/export.hpp"
#include "solo/job/detail/beacon.hpp"
#include "solo/job/detail/body.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {
namespace detail {

/// The one answer of a callback API.
class SOLO_API AnyReply : public Beacon {
 public:
  const char* what() const noexcept final { return "a callback"; }
  bool abandon() noexcept final;

  /// The first caller may store an answer, and must then light the beacon.
  bool claim() noexcept { return !is_claimed_.exchange(true); }
  bool fail(const Failed& failure) noexcept;

  std::stop_source stop;

 private:
  std::atomic<bool> is_claimed_ = false;
};

template <class T>
struct Reply final : AnyReply {
  Slot<T> value;
};

/// What the copies of a `Completer` share. If it goes before an answer, the wait fails.
struct SOLO_API RightToReply final : SharedCounted {
  explicit RightToReply(AnyReply& awaited) noexcept : reply(awaited) {}
  ~RightToReply() override;

  Ref<AnyReply> reply;
};

}  // namespace detail

/// Ends the wait of `from_callback`. Its copies may go to any thread and may outlive the loop. The
/// first answer counts; if the last copy goes without one, the wait throws `SourceLost`. Using one
/// that was moved from is a state error.
template <class T = void>
class Completer {
 public:
  /// Gives the value. Returns false, leaving its argument alone, if an answer has been given or
  /// the job has stopped waiting. If copying the value throws, the wait throws that.
  template <std::convertible_to<T> U = T>
    requires(!std::is_void_v<T>)
  bool operator()(U&& value) const {
    const detail::Ref<detail::Reply<T>> reply = claim();
    if (!reply) return false;
    try {
      reply->value.set(std::forward<U>(value));
    } catch (...) {
      reply->error = std::current_exception();
    }
    reply->light();
    return true;
  }
  bool operator()() const
    requires std::is_void_v<T>
  {
    const detail::Ref<detail::Reply<T>> reply = claim();
    if (reply) reply->light();
    return static_cast<bool>(reply);
  }

  /// Answers as the call does, but the wait throws `error`: an exception or an `exception_ptr`.
  template <class E>
  bool fail(E error) const {
    return core().fail(detail::failure_of(std::move(error)));
  }

  /// Stopped, on the loop's thread, if the job stops waiting before an answer.
  std::stop_token stop_token() const { return core().stop.get_token(); }

 private:
  friend struct detail::Access;
  explicit Completer(detail::Reply<T>& reply)
      : right_(detail::make_ref<detail::RightToReply>(reply)) {}

  detail::Reply<T>& core() const {
    if (!right_) detail::throw_state_error("this Completer was moved from");
    return static_cast<detail::Reply<T>&>(*right_->reply);
  }
  /// The caller gets a count, since the job that it wakes may destroy this very object.
  detail::Ref<detail::Reply<T>> claim() const {
    return detail::Ref<detail::Reply<T>>(core().claim() ? &core() : nullptr);
  }

  detail::Ref<detail::RightToReply> right_;
};

namespace detail {

template <class T, class F>
Task<T> await_callback(F begin) {
  const auto reply = make_ref<Reply<T>>();
  try {
    static_cast<void>(begin(Access::make<Completer<T>>(*reply)));
  } catch (...) {
    // A copy may have got away, whose answer nobody will read.
    reply->abandon();
    throw;
  }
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

SOLO_END_COROUTINES
