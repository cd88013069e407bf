#pragma once

#include <memory>
#include <optional>
#include <utility>

namespace solo::detail {

/// Room for a result that is a value, a reference or nothing.
template <class T>
class Slot {
 public:
  template <class U>
  void set(U&& value) {
    value_.emplace(std::forward<U>(value));
  }
  bool is_set() const noexcept { return value_.has_value(); }
  T& get() noexcept { return *value_; }
  T take() { return std::move(*value_); }

 private:
  std::optional<T> value_;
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
