#pragma once

#include <stdexcept>

#include "solo/export.hpp"

namespace solo {

/// A call was given something that it can never accept.
class SOLO_VISIBLE ArgumentError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A call came at a time when it is not allowed.
class SOLO_VISIBLE StateError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// A wait could never end. The message names the jobs in the cycle and the way out.
class SOLO_VISIBLE Deadlock : public StateError {
 public:
  using StateError::StateError;
};

/// A call came from a thread or strand other than its loop's.
class SOLO_VISIBLE WrongThread : public StateError {
 public:
  using StateError::StateError;
};

/// What a job was waiting for went away without an answer.
class SOLO_VISIBLE SourceLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] SOLO_API void throw_state_error(const char* message);

}  // namespace detail
}  // namespace solo
