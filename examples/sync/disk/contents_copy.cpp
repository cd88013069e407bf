#include "disk/contents_copy.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "disk/posix.hpp"

namespace solo_sync {
namespace {

constexpr off_t nowhere = std::numeric_limits<off_t>::max();

bool has_holes(const struct stat& status) { return status.st_blocks * S_BLKSIZE < status.st_size; }

}  // namespace

ContentsCopy::ContentsCopy(int input, int output, const struct stat& status)
    : input_(input),
      output_(output),
      size_(status.st_size),
      next_hole_(has_holes(status) ? 0 : nowhere) {}

bool ContentsCopy::advance(std::uint64_t size) {
  for (const std::uint64_t end = copied() + size; copied() < end;) {
    if (position_ == next_hole_ && !skip_hole()) return false;
    const std::size_t count =
        copy_some(std::min(size, static_cast<std::uint64_t>(next_hole_ - position_)));
    if (count == 0) return false;
    position_ += static_cast<off_t>(count);
  }
  return true;
}

/// Moves both files on to the next data. Returns false if there is none.
bool ContentsCopy::skip_hole() {
  const off_t data = ::lseek(input_, position_, SEEK_DATA);
  if (data < 0 && errno == ENXIO) {
    position_ = checked(::lseek(input_, 0, SEEK_END), cannot_read);
    checked(::ftruncate(output_, position_), cannot_write);
    return false;
  }
  // A file system that cannot tell gives no answer, or one that leads nowhere.
  const off_t hole = data < position_ ? -1 : ::lseek(input_, data, SEEK_HOLE);
  if (hole > data) position_ = data;
  next_hole_ = hole > data ? hole : nowhere;
  checked(::lseek(input_, position_, SEEK_SET), cannot_read);
  checked(::lseek(output_, position_, SEEK_SET), cannot_write);
  return true;
}

/// Returns the number of bytes copied, which is zero at the end of the file.
std::size_t ContentsCopy::copy_some(std::size_t most) {
  if (in_kernel_ && position_ < size_) {
    const auto count = ::copy_file_range(input_, nullptr, output_, nullptr, most, 0);
    if (count > 0) return static_cast<std::size_t>(count);
    // It refuses some pairs of file systems, and its errors do not say which side is at fault.
    in_kernel_ = false;
  }
  std::array<char, 128 << 10> buffer;
  const auto count =
      checked(::read(input_, buffer.data(), std::min(most, buffer.size())), cannot_read);
  for (ssize_t written = 0; written < count;) {
    const auto left = static_cast<std::size_t>(count - written);
    written += checked(::write(output_, buffer.data() + written, left), cannot_write);
  }
  return static_cast<std::size_t>(count);
}

}  // namespace solo_sync
