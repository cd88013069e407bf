#pragma once

#include <atomic>
#include <cstdint>

#include "disk/directory.hpp"

namespace solo_sync {

/// A file system of the destination, which can make many files durable in one step.
class Volume {
 public:
  explicit Volume(const Directory& any);

  /// Whether a file is better left to `flush` than synced alone. From any thread.
  bool wants_batched(std::uint64_t size);
  /// Makes all that has been written durable. Blocks, and is for one thread at a time. Once it has
  /// failed it always does, since nobody can say which files the error was about.
  void flush();

 private:
  Descriptor directory_;
  bool can_flush_ = false;
  std::atomic<std::uint64_t> small_files_ = 0;
  int error_ = 0;
};

}  // namespace solo_sync
