#pragma once

#include <solo/solo.hpp>
#include <stdexcept>
#include <string>

namespace serial {

/// The device understood a command, and said no. The link is sound.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The line to a device. It serves one call at a time.
class Link {
 public:
  virtual ~Link() = default;

  /// Opens it afresh, or throws.
  virtual void open() = 0;
  /// Sends a command, and gives the value in its reply. It may be cancelled at any point, and a
  /// late reply is never taken for the next one.
  virtual solo::Task<std::string> ask(std::string command) = 0;
};

}  // namespace serial
