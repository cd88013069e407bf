#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include "solo/job.hpp"

namespace support {

/// The error that tests throw.
struct Boom : std::runtime_error {
  explicit Boom(const char* message = "boom") : std::runtime_error(message) {}
};

/// The exception being handled in a word: the kind of a misuse error, a `Cancelled` as it prints,
/// or else the message.
inline std::string caught() {
  try {
    throw;
  } catch (const solo::Cancelled& cancelled) {
    return to_string(cancelled);
  } catch (const solo::Deadlock&) {
    return "Deadlock";
  } catch (const solo::WrongThread&) {
    return "WrongThread";
  } catch (const solo::StateError&) {
    return "StateError";
  } catch (const solo::ArgumentError&) {
    return "ArgumentError";
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// What `action` throws, as `caught` words it, or `nothing`.
template <class F>
std::string thrown_by(F action) {
  try {
    static_cast<void>(action());
    return "nothing";
  } catch (...) {
    return caught();
  }
}

}  // namespace support
