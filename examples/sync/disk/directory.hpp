#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <memory>
#include <string>
#include <utility>

#include "disk/posix.hpp"

namespace solo_sync {

/// What tells one file from all others.
using Identity = std::pair<dev_t, ino_t>;

/// An open directory: a place for a `Cursor`.
class Directory {
 public:
  static constexpr int open_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

  explicit Directory(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
    checked(::fstat(get(), &status_), "cannot examine a directory");
  }

  int get() const { return descriptor_.get(); }
  Identity identity() const { return {status_.st_dev, status_.st_ino}; }
  /// As they were when it was opened.
  mode_t permissions() const { return status_.st_mode & (ACCESSPERMS | S_ISGID | S_ISVTX); }

  /// Throws rather than follow a link.
  std::shared_ptr<const Directory> child(const std::string& name) const {
    return std::make_shared<Directory>(Descriptor(
        ::openat(get(), name.c_str(), open_flags | O_NOFOLLOW), "cannot read the directory"));
  }
  std::shared_ptr<const Directory> parent(const Identity& expected) const {
    const int fd = ::openat(get(), "..", open_flags);
    if (fd < 0) return nullptr;
    auto found = std::make_shared<Directory>(Descriptor(fd, ""));
    return found->identity() == expected ? found : nullptr;
  }

 private:
  Descriptor descriptor_;
  struct stat status_{};
};

}  // namespace solo_sync
