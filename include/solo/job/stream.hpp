#pragma once

#include <concepts>
#include <coroutine>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/task.hpp"

SOLO_BEGIN_COROUTINES

namespace solo {

class Loop;

namespace detail {

class SOLO_API AnySource : public Counted {
 public:
  /// Begins to listen, within the call. It may throw.
  virtual void subscribe(LoopCore& /*loop*/) {}
  /// Stops listening and drops queued events, within the call. It may throw. It is not called if
  /// the source is destroyed first, or was read only through `Stream::next`.
  virtual void unsubscribe() {}

  /// Subscribes for the one consumer that a source has. A second is a state error.
  void open(LoopCore& loop);
  bool is_open() const noexcept { return is_open_; }

 private:
  bool is_open_ = false;
};

/// What is behind a `Stream`.
template <class T>
class Source : public AnySource {
 public:
  /// Waits for the next event. Empty is the end. The caller keeps the source alive.
  virtual Task<std::optional<T>> next() = 0;
};

template <class T>
class Generator;

/// The loop for a source's `subscribe`. A state error if it is gone.
SOLO_API Loop& host_for_source(LoopCore& loop);

template <class S>
using NextOf = decltype(std::declval<S&>().next());

template <class X>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// The source behind `make_stream`.
template <class S, class T = typename Awaited<NextOf<S>>::value_type>
class OwnSource final : public Source<T> {
 public:
  using Event = T;

  template <class... Args>
  explicit OwnSource(std::in_place_t /*tag*/, Args&&... args)
      : source_(std::forward<Args>(args)...) {}

  void subscribe(LoopCore& loop) override {
    if constexpr (requires(Loop& host) { source_.subscribe(host); }) {
      source_.subscribe(host_for_source(loop));
    }
  }
  void unsubscribe() override {
    if constexpr (requires { source_.unsubscribe(); }) source_.unsubscribe();
  }
  Task<std::optional<T>> next() override {
    if constexpr (is_task<NextOf<S>>) {
      return source_.next();
    } else {
      return await_next(source_);
    }
  }

 private:
  static Task<std::optional<T>> await_next(S& source) { co_return co_await source.next(); }

  S source_;
};

}  // namespace detail

/// Events for one consumer, which is usually `ctx.each`. A coroutine that returns a `Stream` gives
/// them with `co_yield`; it runs as part of the job that reads it, only while that job waits for
/// an event, and stops with it. Copies refer to the same stream. It belongs to one loop's thread.
template <class T>
class [[nodiscard]] Stream {
 public:
  using promise_type = typename detail::Generator<T>::Promise;
  using event_type = T;

  /// Waits for the next event, subscribing first if need be. Empty is the end.
  Task<std::optional<T>> next() const { return next_of(core_); }

 private:
  friend struct detail::Access;
  explicit Stream(detail::Ref<detail::Source<T>> source) noexcept : core_(std::move(source)) {}

  static Task<std::optional<T>> next_of(detail::Ref<detail::Source<T>> source) {
    if (!source) detail::throw_state_error("this Stream was moved from");
    detail::Fiber& fiber = co_await detail::ThisFiber();
    if (!source->is_open()) source->open(*fiber.loop);
    co_await detail::Pace();
    co_return co_await source->next();
  }

  detail::Ref<detail::Source<T>> core_;
};

/// A source of events of one's own. Awaiting its `next()` gives a `std::optional`, and empty is the
/// end. It may also have `subscribe(Loop&)`, which is called before the first `next`, and
/// `unsubscribe()`, which `each` calls as soon as it stops following. Both may throw. A source that
/// is read by hand is destroyed without `unsubscribe`.
template <class S>
concept StreamSource = detail::is_optional<detail::Awaited<detail::NextOf<S>>>;

/// A `Stream` that owns an `S` made from `args`, which is never moved. Unlike a `Stream` coroutine,
/// it outlasts a reader that stops, and it can listen while nobody waits.
template <StreamSource S, class... Args>
  requires std::constructible_from<S, Args...>
auto make_stream(Args&&... args) {
  using Source = detail::OwnSource<S>;
  return detail::Access::make<Stream<typename Source::Event>>(
      detail::make_ref<Source>(std::in_place, std::forward<Args>(args)...));
}

namespace detail {

/// The source behind a `Stream` coroutine. While a consumer waits, the coroutine's frame is on top
/// of that consumer's fiber, which destroys it if it stops.
template <class T>
class Generator final : public Source<T> {
 public:
  class Promise : public detail::Promise {
   public:
    ~Promise() {
      if (owner_ != nullptr) owner_->frame_ = nullptr;
    }

    Stream<T> get_return_object() {
      handle = std::coroutine_handle<Promise>::from_promise(*this);
      auto generator = make_ref<Generator>();
      generator->frame_ = this;
      stays = true;
      owner_ = generator.get();
      return Access::make<Stream<T>>(std::move(generator));
    }
    template <std::convertible_to<T> U = T>
    std::suspend_always yield_value(U&& event) {
      static_assert(!Miscompiled<U>,
                    "g++ 12 miscompiles an aggregate that owns something, written inside "
                    "a co_yield expression: bind it to a variable first, and yield that or "
                    "solo::moved(that)");
      owner_->event_.emplace(std::forward<U>(event));
      leave();
      return {};
    }
    static void return_void() noexcept {}

   private:
    Generator* owner_ = nullptr;
  };

  ~Generator() override {
    if (frame_ != nullptr) frame_->handle.destroy();
  }

  Task<std::optional<T>> next() override {
    if (is_running_) {
      throw_state_error(frame_ != nullptr ? "a Stream has one reader at a time"
                                          : "this Stream stopped with the job that was reading it");
    }
    if (frame_ == nullptr) co_return std::nullopt;
    is_running_ = true;
    event_.reset();
    const std::exception_ptr error = co_await Advance(*frame_);
    is_running_ = false;
    if (event_) co_return std::move(event_);
    const OwnedFrame ended(frame_);
    if (error) std::rethrow_exception(error);
    co_return std::nullopt;
  }

 private:
  class Advance : public Step<Advance> {
   public:
    explicit Advance(Frame& generator) noexcept : generator_(&generator) {}
    bool await_ready() const noexcept {
      this->frame_->fiber->push(*generator_);
      return this->frame_->fiber->enter(*this->frame_);
    }
    std::exception_ptr await_resume() const noexcept {
      return std::exchange(this->frame_->error, nullptr);
    }

   private:
    Frame* generator_;
  };

  Frame* frame_ = nullptr;
  std::optional<T> event_;
  bool is_running_ = false;
};

}  // namespace detail
}  // namespace solo

SOLO_END_COROUTINES
