#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "solo/job/channel.hpp"
#include "solo/job/custom_wait.hpp"

namespace solo {

/// What `first_of` gives: a `Waitable` made of others.
template <Waitable... W>
class [[nodiscard]] FirstOf {
  template <class X>
  using Taken = decltype(std::declval<X&>().take());
  template <class T>
  using Alternative = std::conditional_t<
      std::is_void_v<T>, std::monostate,
      std::conditional_t<std::is_lvalue_reference_v<T>,
                         std::reference_wrapper<std::remove_reference_t<T>>, std::decay_t<T>>>;

  static constexpr std::size_t count = sizeof...(W);
  static constexpr std::size_t none = count;
  static constexpr bool has_operations = (StoppableWait<W> || ...);

  static_assert((int{std::same_as<W, Sending>} + ...) <= 1,
                "Channel::send queues its message within the call, so of several in a first_of "
                "all might be sent: use async_send of each channel's remote()");

 public:
  /// An alternative for each wait: `std::monostate` for one without a result, and a
  /// `std::reference_wrapper` for a reference.
  using Result = std::variant<Alternative<Taken<W>>...>;

  /// Owns the waits. `first_of` is the way to make one.
  explicit FirstOf(std::in_place_t /*tag*/, W&&... waits) : waits_(std::move(waits)...) {}

  const char* what() const noexcept {
    description_.emplace();
    std::apply([this](const auto&... waits) { (this->describe(waits), ...); }, waits_);
    return description_->c_str();
  }

  bool ready(Waker& waker) {
    if constexpr (has_operations) {
      const bool was_chosen_earlier = chosen_ != none;
      if (!was_chosen_earlier && !choose(waker)) return false;
      if (!stop_others(waker)) return false;
      return !was_chosen_earlier || has_happened_ || is_ready(chosen_, waker);
    } else {
      // The loop may ask again before it takes the result.
      return (chosen_ != none && is_ready(chosen_, waker)) || choose(waker);
    }
  }

  StopResult stop(Waker& waker) noexcept
    requires has_operations
  {
    if (!has_happened_) chosen_ = none;
    if (!stop_others(waker)) return StopResult::pending;
    return has_happened_ ? StopResult::too_late : StopResult::stopped;
  }

  Result take() { return take_from<0>(); }

 private:
  /// Makes a result in the variant itself, so that no move of it can throw and lose it.
  template <class X>
  struct Taking {
    explicit Taking(X& source) noexcept : wait(source) {}
    Taking(const Taking&) = delete;
    operator Taken<X>() const { return wait.take(); }
    X& wait;
  };

  void describe(const auto& wait) const {
    if (!wait) return;
    if (!description_->empty()) description_->append(" or ");
    description_->append(wait->what());
  }

  /// Calls `action` with the `std::optional` of one wait.
  template <class F>
  void with(std::size_t index, F action) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((index == I ? action(std::get<I>(waits_)) : void()), ...);
    }(std::index_sequence_for<W...>());
  }

  bool is_ready(std::size_t index, Waker& waker) {
    bool answer = false;
    with(index, [&](auto& wait) { answer = wait->ready(waker); });
    return answer;
  }

  /// The asking begins at a different wait each time, so that none is starved.
  bool choose(Waker& waker) {
    std::size_t index = waker.pick(count);
    for (std::size_t asked = 0; asked < count; ++asked) {
      if (is_ready(index, waker)) {
        chosen_ = index;
        return true;
      }
      if (++index == count) index = 0;
    }
    return false;
  }

  /// A wait that has stopped is destroyed at once, which frees its place in any queue.
  StopResult stop_one(std::size_t index, Waker& waker) noexcept {
    StopResult answer = StopResult::stopped;
    with(index, [&]<class X>(std::optional<X>& wait) {
      if constexpr (StoppableWait<X>) {
        if (wait) answer = wait->stop(waker);
      }
      if (answer == StopResult::stopped) wait.reset();
    });
    return answer;
  }

  /// Returns whether all but the chosen one have stopped. One that has happened already takes the
  /// place of a chosen one that has not.
  bool stop_others(Waker& waker) noexcept {
    bool have_stopped = true;
    for (std::size_t index = 0; index < count; ++index) {
      if (index == chosen_) continue;
      const StopResult answer = stop_one(index, waker);
      if (answer == StopResult::pending) have_stopped = false;
      if (answer != StopResult::too_late) continue;
      if (chosen_ != none && stop_one(chosen_, waker) == StopResult::too_late) {
        drop(index, waker);
      } else {
        chosen_ = index;
      }
      has_happened_ = true;
    }
    return have_stopped;
  }

  void drop(std::size_t index, Waker& waker) noexcept {
    with(index, [&](auto& wait) {
      try {
        static_cast<void>(wait->take());
      } catch (...) {
        waker.report(std::current_exception());
      }
      wait.reset();
    });
  }

  template <std::size_t I>
  Result take_from() {
    if constexpr (I + 1 < count) {
      if (chosen_ != I) return take_from<I + 1>();
    }
    auto& wait = *std::get<I>(waits_);
    using T = decltype(wait.take());
    if constexpr (std::is_void_v<T>) {
      wait.take();
      return Result(std::in_place_index<I>);
    } else if constexpr (std::is_nothrow_move_constructible_v<T>) {
      return Result(std::in_place_index<I>, wait.take());
    } else {
      return Result(std::in_place_index<I>, Taking(wait));
    }
  }

  std::tuple<std::optional<W>...> waits_;
  std::size_t chosen_ = none;
  /// The chosen wait cannot be stopped any more.
  bool has_happened_ = false;
  mutable std::optional<std::string> description_;
};

/// Awaits the first of several waits or tasks, and gives its result in a `std::variant` whose index
/// is its position, or throws its error. Of several that are ready, any may win, so none is
/// starved.
///
/// The others consume nothing: they are stopped as `with_timeout` stops its action, before the
/// result is delivered. One that has its result by the time it has stopped wins instead.
template <class X, class... Y>
auto first_of(X&& first, Y&&... others) {
  using Waits = FirstOf<decltype(solo::as_wait(std::declval<X>())),
                        decltype(solo::as_wait(std::declval<Y>()))...>;
  return Waits(std::in_place, solo::as_wait(std::forward<X>(first)),
               solo::as_wait(std::forward<Y>(others))...);
}

}  // namespace solo
