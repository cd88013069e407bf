#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "solo/job/key.hpp"
#include "solo/loop/callback.hpp"
#include "solo/loop/time.hpp"

namespace solo {

class Failed;
class JobObserver;

/// Gives a job's label. It is called only when something prints the job.
class Describe : public Callback<std::string()> {
 public:
  using Callback::Callback;
  Describe() = default;
  /// From a callable that takes nothing and returns a `std::string`.
  Describe(Callback<std::string()> label) noexcept : Callback(std::move(label)) {}

  /// From a callable that returns a string type with a `KeyText`, such as `QString`.
  template <std::invocable F, class Text = std::remove_cvref_t<std::invoke_result_t<F&>>>
    requires(!std::convertible_to<Text, std::string>) && requires { &KeyText<Text>::text; }
  Describe(F label)
      : Callback([label = std::move(label)]() mutable { return KeyText<Text>::text(label()); }) {}
  /// From such a string itself.
  template <class Text>
    requires requires { &KeyText<Text>::text; }
  Describe(const Text& label) : Callback([text = KeyText<Text>::text(label)] { return text; }) {}
};

/// A time limit in any unit, or none.
class Timeout {
 public:
  Timeout() = default;
  Timeout(std::nullopt_t /*none*/) noexcept {}
  /// From any duration, rounded up, or from an optional one.
  template <class Rep, class Period>
  Timeout(std::chrono::duration<Rep, Period> limit) noexcept : limit_(to_duration(limit)) {}
  template <class D>
  Timeout(const std::optional<D>& limit) noexcept : Timeout(limit ? Timeout(*limit) : Timeout()) {}

  explicit operator bool() const noexcept { return limit_.has_value(); }
  /// The limit. There must be one.
  Duration operator*() const noexcept { return *limit_; }

 private:
  std::optional<Duration> limit_;
};

/// When a job must be over, or none: a time on the loop's clock, or a span from the moment that the
/// job is enqueued, or else started.
class Deadline {
 public:
  Deadline() = default;
  Deadline(std::nullopt_t /*none*/) noexcept {}
  /// From a time, a span, or an optional one of those.
  template <class D>
  Deadline(std::chrono::time_point<Clock, D> time) noexcept
      : value_(to_duration(time.time_since_epoch())), form_(Form::time) {}
  template <class Rep, class Period>
  Deadline(std::chrono::duration<Rep, Period> span) noexcept
      : value_(to_duration(span)), form_(Form::span) {}
  Deadline(const Timeout& span) noexcept : Deadline(span ? Deadline(*span) : Deadline()) {}
  template <class T>
  Deadline(const std::optional<T>& when) noexcept : Deadline(when ? Deadline(*when) : Deadline()) {}

  explicit operator bool() const noexcept { return form_ != Form::none; }
  /// Its time, if a span begins at `start`. With no deadline it is the latest of all.
  TimePoint counted_from(TimePoint start) const noexcept {
    return form_ == Form::span ? time_after(start, value_) : TimePoint(value_);
  }

 private:
  enum class Form : std::uint8_t { none, time, span };

  Duration value_ = (Duration::max)();
  Form form_ = Form::none;
};

/// For `spawn`, `deferred` and `each`, in this order.
struct JobOptions {
  /// `key` and `describe` name the job in diagnostics.
  Key key{};
  Describe describe{};
  /// If false, the job refuses cancellation once it has started.
  bool cancellable = true;
  /// Counts from the start of the body and covers the children. It must be positive, and the job
  /// cancellable.
  Timeout timeout{};
  /// As `timeout`, for a fixed time. If that has passed, the job never starts.
  Deadline deadline{};
  /// Hears the job and its descendants.
  std::shared_ptr<JobObserver> observer{};
  /// Errors that it matches are heard, but nobody need answer for them. Children inherit it.
  Callback<bool(const Failed&)> is_expected_error{};
};

/// For `ctx.child`, `ctx.each` and `Nursery::start`.
struct ChildOptions {
  /// `key` and `describe` name the child in diagnostics.
  Key key{};
  Describe describe{};
  /// `timeout` and `deadline` cancel the child and its descendants, and not its parent.
  Timeout timeout{};
  Deadline deadline{};
  /// The errors for which nobody need answer, in place of those that it would inherit.
  Callback<bool(const Failed&)> is_expected_error{};
};

/// For `ctx.nursery`.
struct NurseryOptions {
  /// How many children of `Nursery::start` may run at once. It must be at least 1.
  std::size_t limit = (std::numeric_limits<std::size_t>::max)();
};

/// For `then` and `shared`.
struct FollowerOptions {
  /// `key` and `describe` name the new job in diagnostics.
  Key key{};
  Describe describe{};
  /// Hears the new job and its descendants.
  std::shared_ptr<JobObserver> observer{};
};

}  // namespace solo
