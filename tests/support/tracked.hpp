#pragma once

#include <string>
#include <utility>

#include "support/log.hpp"

namespace support {

/// A move-only value that logs `~NAME` when it dies. One that was moved from logs nothing.
class Tracked {
 public:
  Tracked(Log& log, const char* name) : log_(&log), name_(name) {}
  Tracked(Tracked&& other) noexcept
      : log_(std::exchange(other.log_, nullptr)), name_(other.name_) {}
  Tracked& operator=(Tracked&&) = delete;
  ~Tracked() {
    if (log_ != nullptr) (*log_)("~" + name());
  }

  std::string name() const { return log_ != nullptr ? name_ : "<moved from>"; }

 private:
  Log* log_;
  const char* name_;
};

}  // namespace support
