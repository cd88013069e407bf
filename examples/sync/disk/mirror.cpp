#include "disk/mirror.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <stdexcept>

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

constexpr int directory_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

struct stat status_of(const Descriptor& directory) {
  struct stat status{};
  checked(::fstat(directory.get(), &status), "cannot examine a directory");
  return status;
}

/// Gives an absolute path in which what exists holds no link, and the rest no `..`.
fs::path resolve(const fs::path& path) {
  // The first pass can uncover a link, as in `missing/../link`.
  const fs::path resolved = fs::weakly_canonical(fs::weakly_canonical(fs::absolute(path)));
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool lies_within(fs::path path, const fs::path& tree) {
  for (std::error_code missing; !fs::equivalent(path, tree, missing); path = path.parent_path()) {
    if (!path.has_relative_path()) return false;
  }
  return true;
}

/// Opens a directory, first making it, if it is missing, no more public than `original`.
Descriptor make_directory(int parent, const fs::path& name, const Descriptor& original) {
  const std::string what = "cannot create the directory " + name.string();
  const mode_t mode = (status_of(original).st_mode & ACCESSPERMS) | S_IRWXU;
  if (const int result = ::mkdirat(parent, name.c_str(), mode); result < 0 && errno != EEXIST) {
    checked(result, what.c_str());
  }
  const int fd = ::openat(parent, name.c_str(), directory_flags | O_NOFOLLOW);
  if (fd < 0 && errno == ENOTDIR) throw std::runtime_error(what + ": a file or link is in the way");
  return {fd, what.c_str()};
}

}  // namespace

Mirror::Mirror(const fs::path& source, const fs::path& destination) {
  if (source.empty() || destination.empty()) throw std::invalid_argument("a path is empty");
  const std::string unreadable = "cannot read " + source.string();
  Descriptor from(::open(source.c_str(), directory_flags), unreadable.c_str());

  const fs::path target = resolve(destination);
  if (lies_within(target, source)) {
    throw std::invalid_argument("cannot copy " + source.string() + " into itself (" +
                                destination.string() + ")");
  }
  std::error_code reported_below;
  fs::create_directories(target.parent_path(), reported_below);
  Descriptor to = make_directory(AT_FDCWD, target, from);
  root_ = last_ =
      std::make_shared<DirectoryPair>(DirectoryPair{"", std::move(from), std::move(to)});
}

std::shared_ptr<const DirectoryPair> Mirror::open(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  if (last_->path != path) {
    auto directory = root_;
    for (const auto& name : fs::path(path)) directory = descend(*directory, name);
    last_ = std::move(directory);
  }
  return last_;
}

std::shared_ptr<const DirectoryPair> Mirror::descend(const DirectoryPair& parent,
                                                     const fs::path& name) const {
  Descriptor from(::openat(parent.source.get(), name.c_str(), directory_flags | O_NOFOLLOW),
                  "cannot read the directory");
  Descriptor to = make_directory(parent.destination.get(), name, from);

  // The source may lie inside the destination, as when a/b is copied to a and holds a `b`.
  const auto reached = status_of(to);
  const auto source = status_of(root_->source);
  if (reached.st_dev == source.st_dev && reached.st_ino == source.st_ino) {
    throw std::runtime_error("its place in the destination is inside the source");
  }
  return std::make_shared<DirectoryPair>(
      DirectoryPair{parent.path / name, std::move(from), std::move(to)});
}

}  // namespace solo_sync
