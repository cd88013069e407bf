#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>

namespace solo_sync {

/// Copies the bytes of an open file into an empty one, and leaves holes where it has them.
class ContentsCopy {
 public:
  /// It borrows both descriptors. `status` is the input's.
  ContentsCopy(int input, int output, const struct stat& status);

  /// Goes about `size` bytes further, and returns whether more is left. Blocks, and throws an error
  /// that is worded for the user.
  bool advance(std::uint64_t size);
  /// Holes included.
  std::uint64_t copied() const { return static_cast<std::uint64_t>(position_); }

 private:
  bool skip_hole();
  std::size_t copy_some(std::size_t most);

  int input_;
  int output_;
  off_t size_;
  off_t position_ = 0;
  off_t next_hole_;
  bool in_kernel_ = true;
};

}  // namespace solo_sync
