#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <concepts>
#include <system_error>
#include <utility>

namespace solo_sync {

inline constexpr const char* cannot_read = "cannot read";
inline constexpr const char* cannot_write = "cannot write";

/// Passes on the result of a system call, or throws "<what>: <errno's text>" if it failed.
template <std::signed_integral Result>
Result checked(Result result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

/// Whatever the umask. A file system with no permissions, or another user's directory, stays as it
/// is.
inline void set_permissions(int descriptor, mode_t mode) {
  const int result = ::fchmod(descriptor, mode);
  if (result < 0 && errno != EPERM && errno != ENOTSUP && errno != ENOSYS) {
    checked(result, "cannot set permissions");
  }
}

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of a call such as `open`, and throws as `checked` does.
  Descriptor(int result, const char* what) : fd_(checked(result, what)) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

}  // namespace solo_sync
