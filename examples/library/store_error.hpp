#pragma once

#include <QString>
#include <solo/loop/failed.hpp>
#include <stdexcept>

namespace solo_library {

/// A failure of the disk, or of what is on it, worded for the user.
class StoreError : public std::runtime_error {
 public:
  explicit StoreError(const QString& message) : std::runtime_error(message.toStdString()) {}
};

/// The window shows these. Any other error is a bug, and is logged.
inline bool is_store_error(const solo::Failed& failure) { return failure.is<StoreError>(); }

}  // namespace solo_library
