#include "disk/entry_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <random>
#include <stdexcept>

namespace solo_sync {
namespace {

constexpr const char* descriptors = "/proc/self/fd/";
constexpr const char* cannot_read = "cannot read";
constexpr const char* cannot_write = "cannot write";
constexpr const char* not_copyable = "not a regular file, directory or link";

/// Owes nothing to the file's own name, which may already be as long as a name can be.
std::string new_temporary_name() {
  static const std::string prefix = ".solo-sync-" + std::to_string(std::random_device{}()) + '-';
  static std::atomic<std::uint64_t> count;
  return prefix + std::to_string(++count);
}

}  // namespace

bool EntryCopy::advance() {
  switch (entry_.kind) {
    case Entry::Kind::special:
      throw std::runtime_error(not_copyable);
    case Entry::Kind::directory:
      mirror_.open(entry_.path);
      return false;
    case Entry::Kind::link:
      copy_link();
      return false;
    case Entry::Kind::file:
      break;
  }
  if (!directory_) open_file();
  for (const auto end = copied_ + slice_size; copied_ < end;) {
    const std::size_t count = copy_some();
    if (count == 0) {
      close_output();
      return false;
    }
    copied_ += count;
  }
  return true;
}

void EntryCopy::discard() noexcept {
  if (!temporary_name_.empty()) {
    ::unlinkat(directory_->destination.get(), temporary_name_.c_str(), 0);
    temporary_name_.clear();
  }
  input_ = {};
  output_ = {};
}

void EntryCopy::locate() {
  const std::string_view path = entry_.path;
  const auto slash = path.rfind('/');
  const bool nested = slash != std::string_view::npos;
  directory_ = mirror_.open(nested ? path.substr(0, slash) : "");
  name_ = nested ? path.substr(slash + 1) : path;
}

void EntryCopy::copy_link() {
  locate();
  std::array<char, PATH_MAX + 1> target{};
  checked(::readlinkat(directory_->source.get(), name_.c_str(), target.data(), PATH_MAX),
          cannot_read);
  std::string temporary = new_temporary_name();
  checked(::symlinkat(target.data(), directory_->destination.get(), temporary.c_str()),
          cannot_write);
  temporary_name_ = std::move(temporary);
  commit();
}

void EntryCopy::open_file() {
  locate();
  // The file may have become a link or a pipe since the scan: neither follow it nor wait for it.
  constexpr int read_flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  input_ = {::openat(directory_->source.get(), name_.c_str(), read_flags), cannot_read};
  struct stat status{};
  checked(::fstat(input_.get(), &status), cannot_read);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(not_copyable);
  size_ = static_cast<std::uint64_t>(status.st_size);

  create_output(status.st_mode & ACCESSPERMS);
}

/// A file with no name saves a rename, and vanishes even if the program is killed.
void EntryCopy::create_output(mode_t mode) {
  static const bool can_link_descriptors = ::access(descriptors, X_OK) == 0;
  const int directory = directory_->destination.get();
  const int nameless =
      can_link_descriptors ? ::openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1;
  if (nameless >= 0) {
    output_ = {nameless, cannot_write};
    return;
  }
  // Not every file system has them.
  std::string temporary = new_temporary_name();
  output_ = {::openat(directory, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode),
             cannot_write};
  temporary_name_ = std::move(temporary);
}

void EntryCopy::close_output() {
  const auto link_as = [this](const std::string& name) {
    const std::string from = descriptors + std::to_string(output_.get());
    return ::linkat(AT_FDCWD, from.c_str(), directory_->destination.get(), name.c_str(),
                    AT_SYMLINK_FOLLOW);
  };
  // Only a rename can replace what has the name already.
  if (temporary_name_.empty() && link_as(name_) != 0) {
    std::string temporary = new_temporary_name();
    checked(link_as(temporary), cannot_write);
    temporary_name_ = std::move(temporary);
  }
  checked(::close(output_.release()), cannot_write);  // NFS reports a full disk only now.
  input_ = {};
  if (!temporary_name_.empty()) commit();
}

/// Returns the number of bytes copied, which is zero at the end of the file.
std::size_t EntryCopy::copy_some() {
  if (in_kernel_ && copied_ < size_) {
    const auto count =
        ::copy_file_range(input_.get(), nullptr, output_.get(), nullptr, slice_size, 0);
    if (count > 0) return static_cast<std::size_t>(count);
    // It refuses some pairs of file systems, and its errors do not say which side is at fault.
    in_kernel_ = false;
  }
  std::array<char, 128 << 10> buffer;
  const auto count = checked(::read(input_.get(), buffer.data(), buffer.size()), cannot_read);
  for (ssize_t written = 0; written < count;) {
    const auto left = static_cast<std::size_t>(count - written);
    written += checked(::write(output_.get(), buffer.data() + written, left), cannot_write);
  }
  return static_cast<std::size_t>(count);
}

void EntryCopy::commit() {
  const int directory = directory_->destination.get();
  checked(::renameat(directory, temporary_name_.c_str(), directory, name_.c_str()), cannot_write);
  temporary_name_.clear();
}

}  // namespace solo_sync
