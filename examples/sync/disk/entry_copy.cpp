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
  if (!contents_) open_file();
  if (contents_->advance(slice_size)) return true;
  close_output();
  return false;
}

void EntryCopy::commit() {
  const int directory = destination();
  checked(::renameat(directory, temporary_name_.c_str(), directory, name_.c_str()), cannot_write);
  temporary_name_.clear();
  directory_ = nullptr;
}

void EntryCopy::discard() noexcept {
  input_ = {};
  output_ = {};
  try {
    if (!temporary_name_.empty()) ::unlinkat(destination(), temporary_name_.c_str(), 0);
  } catch (const std::exception&) {
    // Its directory is out of reach, and the copy has failed already.
  }
  temporary_name_.clear();
  directory_ = nullptr;
}

int EntryCopy::destination() {
  if (!directory_) directory_ = mirror_.reopen(directory_path_);
  return directory_->destination().get();
}

void EntryCopy::locate() {
  const std::string_view path = entry_.path;
  const auto slash = path.rfind('/');
  const bool nested = slash != std::string_view::npos;
  directory_path_ = nested ? path.substr(0, slash) : "";
  name_ = nested ? path.substr(slash + 1) : path;
  directory_ = mirror_.open(directory_path_);
}

void EntryCopy::copy_link() {
  locate();
  std::array<char, PATH_MAX + 1> target{};
  checked(::readlinkat(directory_->source().get(), name_.c_str(), target.data(), PATH_MAX),
          cannot_read);
  if (::symlinkat(target.data(), destination(), name_.c_str()) == 0) return;
  std::string temporary = new_temporary_name();
  checked(::symlinkat(target.data(), destination(), temporary.c_str()), cannot_write);
  temporary_name_ = std::move(temporary);
  make_durable(destination());
  finish();
}

void EntryCopy::open_file() {
  locate();
  // The file may have become a link or a pipe since the scan: neither follow it nor wait for it.
  constexpr int read_flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  input_ = {::openat(directory_->source().get(), name_.c_str(), read_flags), cannot_read};
  struct stat status{};
  checked(::fstat(input_.get(), &status), cannot_read);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(not_copyable);

  // Owners are not copied, so the bits that lend an owner's rights are not either.
  const mode_t mode = status.st_mode & ACCESSPERMS;
  create_output(mode);
  set_permissions(output_.get(), mode);
  contents_.emplace(input_.get(), output_.get(), status);
}

/// A file with no name saves a rename, and vanishes even if the program is killed.
void EntryCopy::create_output(mode_t mode) {
  static const bool can_link_descriptors = ::access(descriptors, X_OK) == 0;
  const int directory = destination();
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
    return ::linkat(AT_FDCWD, from.c_str(), destination(), name.c_str(), AT_SYMLINK_FOLLOW);
  };
  // Only a rename can replace what has the name already.
  if (temporary_name_.empty() && link_as(name_) != 0) {
    std::string temporary = new_temporary_name();
    checked(link_as(temporary), cannot_write);
    temporary_name_ = std::move(temporary);
  }
  if (!temporary_name_.empty()) make_durable(output_.get());
  checked(::close(output_.release()), cannot_write);  // NFS reports a full disk only now.
  input_ = {};
  finish();
}

/// Or leaves that to a flush of the volume. If it replaces nothing, a crash can lose nothing.
void EntryCopy::make_durable(int written) {
  struct stat status{};
  if (::fstatat(destination(), name_.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 &&
      errno == ENOENT) {
    return;
  }
  auto volume = mirror_.volume_of(directory_->destination());
  if (volume->wants_batched(copied())) {
    awaited_volume_ = std::move(volume);
  } else if (const int result = ::fsync(written); result < 0 && errno != EINVAL) {
    checked(result, cannot_write);  // EINVAL says that there is no disk to sync.
  }
}

void EntryCopy::finish() {
  if (!temporary_name_.empty() && !awaited_volume_) commit();
  // Hundreds may wait for one flush, so they hold no descriptors.
  directory_ = nullptr;
}

}  // namespace solo_sync
