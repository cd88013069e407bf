#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>

#include "solo/job/detail/body.hpp"
#include "solo/job/detail/registration.hpp"

namespace solo {

/// How to release the result of a wait: `dispose` and `discard` make one. With it, the job owns the
/// value and the wait yields a reference to it. `ctx.disown` moves it out; `co_return
/// std::move(value)` hands it to the caller if the job ends `Done`, and leaves it to be released
/// otherwise.
template <class F>
class Release {
 public:
  /// For a helper that chooses at run time: a `discard` if `only_unless_done`, else a `dispose`.
  Release(F function, bool only_unless_done,
          std::source_location made_at = std::source_location::current())
      : release(std::move(function)), is_discard(only_unless_done), where(made_at) {}

  /// The function to `release` with, whether it `is_discard`, and `where` it was made.
  F release;
  bool is_discard;
  std::source_location where;
};

/// `release(value)` runs when the job ends, and is awaited if it returns an awaitable.
template <class F>
detail::Checked<Release<std::decay_t<F>>, F> dispose(
    F&& release, std::source_location where = std::source_location::current()) {
  return Release<std::decay_t<F>>(std::forward<F>(release), false, where);
}

/// As `dispose`, but it is skipped if the job ends `Done`.
template <class F>
detail::Checked<Release<std::decay_t<F>>, F> discard(
    F&& release, std::source_location where = std::source_location::current()) {
  return Release<std::decay_t<F>>(std::forward<F>(release), true, where);
}

namespace detail {

template <class X>
inline constexpr bool is_release = false;
template <class F>
inline constexpr bool is_release<Release<F>> = true;

template <class X>
concept AnyRelease = is_release<Plain<X>>;

/// A value that a job owns, with its release.
template <class T, class F>
class OwnedValue : public Registration {
 public:
  OwnedValue(const JobCore& owner, Release<F> how) : release_(std::move(how.release)) {
    is_discard = how.is_discard;
    note_borrows(owner, release_, how.where);
  }

  template <class U>
  void set(U&& value) {
    try {
      value_.emplace(std::forward<U>(value));
    } catch (...) {
      release_in_place(value);
      throw;
    }
    object = static_cast<void*>(std::addressof(*value_));
    object_type = &typeid(T);
  }
  T& take() noexcept { return *value_; }

  Task<> run(JobCore& /*job*/) override {
    if constexpr (std::invocable<F&, T&>) {
      return call_as_task(release_, *value_);
    } else {
      static_assert(std::invocable<F&, T&&>, "a release must take the result of its wait");
      return call_as_task(release_, std::move(*value_));
    }
  }

 private:
  /// For a value whose move has thrown. It dies with this call, so only a release that does not
  /// wait can have it.
  template <class U>
  void release_in_place(U& value) {
    if constexpr (std::is_same_v<U, T> && std::invocable<F&, T&>) {
      if constexpr (!Awaitable<Plain<std::invoke_result_t<F&, T&>>>) {
        static_cast<void>(release_(value));
      }
    }
  }

  std::optional<T> value_;
  F release_;
};

/// The release of a wait that gives no value.
template <class F>
class OwnedValue<void, F> : public Registration {
 public:
  OwnedValue(const JobCore& owner, Release<F> how) : release_(std::move(how.release)) {
    is_discard = how.is_discard;
    note_borrows(owner, release_, how.where);
  }

  static void take() noexcept {}
  Task<> run(JobCore& /*job*/) override {
    static_assert(std::invocable<F&>, "the release of a wait with no result takes no argument");
    return call_as_task(release_);
  }

 private:
  F release_;
};

}  // namespace detail
}  // namespace solo
