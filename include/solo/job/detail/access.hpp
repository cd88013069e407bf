#pragma once

#include <utility>

#include "solo/loop/detail/platform.hpp"

namespace solo::detail {

/// The engine's way into the public types, which befriend it.
struct Access {
  template <class T, class... Args>
  SOLO_INLINE static T make(Args&&... args) {
    return T(std::forward<Args>(args)...);
  }
  template <class Handle>
  static auto& core(Handle& handle) noexcept {
    return handle.core_;
  }
  template <class Value>
  static auto& record(Value& value) noexcept {
    return value.record_;
  }
};

template <class...>
inline constexpr bool never = false;

}  // namespace solo::detail
