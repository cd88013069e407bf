#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "solo/view/table.hpp"

namespace solo::detail {

/// The value that a view heard of last. It stays if the move of its successor throws.
template <class T>
class Accepted {
 public:
  explicit operator bool() const noexcept { return static_cast<bool>(value_); }
  const T& operator*() const noexcept { return *value_; }

  void replace(T&& fresh) {
    if constexpr (moves_safely) {
      value_.emplace(std::move(fresh));
    } else {
      value_ = std::make_unique<T>(std::move(fresh));
    }
  }
  void reset() noexcept { value_.reset(); }

 private:
  static constexpr bool moves_safely = std::is_nothrow_move_constructible_v<T>;

  std::conditional_t<moves_safely, std::optional<T>, std::unique_ptr<T>> value_;
};

/// The default test of whether a selected value has changed.
struct Differs {
  template <class T>
  bool operator()(const T& accepted, const T& fresh) const {
    if constexpr (is_table<T>) {
      return !accepted.is_same_as(fresh);
    } else {
      static_assert(
          requires { static_cast<bool>(accepted == fresh); },
          "a selected value needs ==, or else pass changed(accepted, fresh)");
      return !static_cast<bool>(accepted == fresh);
    }
  }
};

/// The same where the user gives no test: a value without `==` always may have.
template <class T>
bool may_differ(const T& accepted, const T& fresh) {
  if constexpr (can_compare<T>()) {
    return Differs()(accepted, fresh);
  } else {
    return true;
  }
}

}  // namespace solo::detail
