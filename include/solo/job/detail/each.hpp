#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/channel.hpp"
#include "solo/job/detail/body.hpp"
#include "solo/job/stream.hpp"
#include "solo/job/waits.hpp"

SOLO_BEGIN_COROUTINES

namespace solo::detail {

template <class X>
inline constexpr bool is_stream = false;
template <class T>
inline constexpr bool is_stream<Stream<T>> = true;

template <class X>
inline constexpr bool is_channel = false;
template <class T>
inline constexpr bool is_channel<Channel<T>> = true;

/// Lets `each` follow an `X`: a specialisation has a static `stream(X&)`.
template <class X>
struct StreamAdapter {};

/// The stream of what `each` was given: a stream, something with a `stream()`, or a callable that
/// returns either.
template <class X>
auto to_stream(X& source) {
  if constexpr (is_stream<Plain<X>>) {
    return Plain<X>(source);
  } else if constexpr (requires { source.stream(); }) {
    return source.stream();
  } else if constexpr (requires { StreamAdapter<X>::stream(source); }) {
    return StreamAdapter<X>::stream(source);
  } else if constexpr (std::invocable<X&>) {
    decltype(auto) made = source();
    return detail::to_stream(made);
  } else {
    static_assert(never<X>, "each follows a Stream, a Channel, or a callable that returns one");
  }
}

/// A job's subscription. It ends when the job accepts a cancellation, or else with this object.
class SOLO_API Following : Pinned {
 public:
  Following(JobCore& job, AnySource* source);
  ~Following();

 private:
  void unsubscribe() noexcept;

  JobCore& job_;
  AnySource* source_;
  Remover on_cancel_;
};

/// How a running `each` job reads its `X`, which it takes over if that is a stream.
template <class X>
class EachReader {
  using Events = decltype(detail::to_stream(std::declval<X&>()));

 public:
  using Event = typename Events::event_type;

  EachReader(JobCore& job, X& source)
      : stream_(detail::to_stream(source)), following_(job, Access::core(stream_).get()) {
    if constexpr (is_stream<X>) Access::core(source) = nullptr;
  }
  auto next() const { return Access::core(stream_)->next(); }

 private:
  Events stream_;
  Following following_;
};

/// A channel is read with no task in between, whose moves could throw and lose a message.
template <class T>
class EachReader<Receiving<T>> {
 public:
  using Event = T;

  EachReader(JobCore& /*job*/, Receiving<T>& source) noexcept : receiving_(std::move(source)) {}
  /// Awaiting the reader gives its next message.
  const EachReader& next() const noexcept { return *this; }
  auto awaiter_in(Frame& frame) const noexcept { return Next(receiving_, *frame.fiber); }

 private:
  /// It sets up a wait only if no message is there, which nearly halves the cost of a backlog. The
  /// body's loop counts each message against the batch.
  class Next : public Suspends {
   public:
    Next(const Receiving<T>& receiving, Fiber& fiber) noexcept
        : receiving_(receiving), fiber_(fiber) {}

    bool await_ready() {
      if (!fiber_.must_stop() && channel().is_readable()) return true;
      return wait_.emplace(receiving_, fiber_).await_ready();
    }
    std::optional<T> await_resume() {
      return wait_ ? wait_->await_resume() : take_message<T>(channel());
    }

   private:
    ChannelCore& channel() const noexcept { return Access::core(receiving_).channel(); }

    const Receiving<T>& receiving_;
    Fiber& fiber_;
    std::optional<WaitAwaiter<Polled<Receiving<T>>>> wait_;
  };

  Receiving<T> receiving_;
};

/// The body of an `each` job.
template <class Context, class X, class F>
class EachBody {
  using Event = typename EachReader<X>::Event;
  using Argument = std::conditional_t<std::invocable<F&, Context, Event&&>, Event&&, Event&>;

 public:
  /// A stream is taken in the call, and a callable is kept for the stream that borrows from it.
  template <class Y>
  EachBody(Y&& source, F on_event)
      : source_(std::forward<Y>(source)), on_event_(std::move(on_event)) {}

  const F& user_callable() const noexcept { return on_event_; }

  Task<> operator()(Context ctx) {
    if constexpr (check_body<F, Context, Argument>()) {
      const EachReader<X> reader(*Access::core(ctx), source_);
      for (;;) {
        std::optional<Event> event = co_await reader.next();
        if (!event) break;
        Task<> handling = call_as_task(on_event_, ctx, static_cast<Argument>(*event));
        if (handling) co_await handling;
        co_await Pace();
      }
    }
    co_return;
  }

 private:
  X source_;
  F on_event_;
};

template <class Context, class X, class F>
auto make_each_body(X&& source, F&& on_event) {
  if constexpr (std::invocable<Plain<X>&>) {
    return EachBody<Context, Plain<X>, std::decay_t<F>>(std::forward<X>(source),
                                                        std::forward<F>(on_event));
  } else if constexpr (is_channel<Plain<X>>) {
    return EachBody<Context, decltype(source.receive()), std::decay_t<F>>(
        source.receive(), std::forward<F>(on_event));
  } else {
    auto stream = detail::to_stream(source);
    return EachBody<Context, decltype(stream), std::decay_t<F>>(std::move(stream),
                                                                std::forward<F>(on_event));
  }
}

}  // namespace solo::detail

SOLO_END_COROUTINES
