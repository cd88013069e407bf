#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "solo/job/done.hpp"

namespace solo::detail {

/// Room for a result that is a value, a reference or nothing. A value is kept as an outcome shows
/// it, so that a body can return it straight into its job.
template <class T>
class Slot {
 public:
  template <class U>
  void set(U&& value) {
    done_.emplace(InPlace<U>{std::forward<U>(value)});
  }
  void clear() noexcept { done_.reset(); }
  T take() { return std::move(done_->value); }
  /// Null if there is no value.
  Done<T>* get() noexcept { return done_ ? std::addressof(*done_) : nullptr; }
  const Done<T>* get() const noexcept { return done_ ? std::addressof(*done_) : nullptr; }

 private:
  template <class U>
  struct InPlace {
    operator Done<T>() const { return {static_cast<T>(std::forward<U>(value))}; }
    U&& value;
  };

  std::optional<Done<T>> done_;
};

template <class T>
class Slot<T&> {
 public:
  void set(T& value) noexcept { value_ = std::addressof(value); }
  T& take() const noexcept { return *value_; }

 private:
  T* value_ = nullptr;
};

template <>
class Slot<void> {
 public:
  static void take() noexcept {}
};

}  // namespace solo::detail
