#pragma once

#include <memory>
#include <string>

#include "solo/loop/errors.hpp"

namespace solo::toolkit_detail {

[[noreturn]] inline void throw_moved_from(const char* handle) {
  throw StateError(std::string("this ") + handle + ", or its wait, was moved from");
}

/// What the copies of a handle share.
template <class T>
T& shared_state(const std::shared_ptr<T>& state, const char* handle) {
  if (!state) throw_moved_from(handle);
  return *state;
}

}  // namespace solo::toolkit_detail
