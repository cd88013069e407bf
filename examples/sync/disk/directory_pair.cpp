#include "disk/directory_pair.hpp"

#include <cstddef>
#include <map>
#include <mutex>
#include <stdexcept>

namespace solo_sync {
namespace {

/// The read-only directories that are open for writing, and how many pairs have each.
struct UnlockedDirectories {
  std::mutex mutex;
  std::map<Identity, std::size_t> users;
};

UnlockedDirectories& unlocked() {
  static UnlockedDirectories instance;
  return instance;
}

/// Opens a directory, first making it, if it is missing, no more public than `original`.
DirectoryPair::Side make_directory(int parent, const std::string& name, const Directory& original) {
  const std::string what = "cannot create the directory " + name;
  const int made = ::mkdirat(parent, name.c_str(), original.permissions() | S_IRWXU);
  if (made < 0 && errno != EEXIST) checked(made, what.c_str());
  const int fd = ::openat(parent, name.c_str(), Directory::open_flags | O_NOFOLLOW);
  if (fd < 0 && errno == ENOTDIR) throw std::runtime_error(what + ": a file or link is in the way");
  return std::make_shared<Directory>(Descriptor(fd, what.c_str()));
}

}  // namespace

std::shared_ptr<const DirectoryPair> DirectoryPair::roots(const Side& source,
                                                          const std::string& destination) {
  const bool is_new = ::access(destination.c_str(), F_OK) != 0;
  return std::make_shared<DirectoryPair>(source, make_directory(AT_FDCWD, destination, *source),
                                         source->identity(), is_new);
}

DirectoryPair::DirectoryPair(Side source, Side destination, Identity source_root,
                             bool sets_permissions)
    : source_(std::move(source)),
      destination_(std::move(destination)),
      source_root_(std::move(source_root)) {
  // The source may lie inside the destination, as when a/b is copied to a and holds a `b`.
  if (destination_->identity() == source_root_) {
    throw std::runtime_error("its place in the destination is inside the source");
  }
  if (!sets_permissions) return;
  const mode_t wanted = source_->permissions();
  if ((wanted & S_IRWXU) == S_IRWXU) {
    if (destination_->permissions() != wanted) set_permissions(destination_->get(), wanted);
    return;
  }
  const std::scoped_lock lock(unlocked().mutex);
  set_permissions(destination_->get(), wanted | S_IRWXU);
  ++unlocked().users[destination_->identity()];
  is_unlocked_ = true;
}

DirectoryPair::~DirectoryPair() {
  if (!is_unlocked_) return;
  const std::scoped_lock lock(unlocked().mutex);
  if (--unlocked().users[destination_->identity()] != 0) return;
  unlocked().users.erase(destination_->identity());
  ::fchmod(destination_->get(), source_->permissions());
}

std::shared_ptr<const DirectoryPair> DirectoryPair::child(const std::string& name) const {
  const Side from = source_->child(name);
  return std::make_shared<DirectoryPair>(from, make_directory(destination_->get(), name, *from),
                                         source_root_, true);
}

std::shared_ptr<const DirectoryPair> DirectoryPair::parent(
    const std::pair<Identity, Identity>& expected) const {
  Side from = source_->parent(expected.first);
  Side to = destination_->parent(expected.second);
  if (!from || !to) return nullptr;
  return std::make_shared<DirectoryPair>(std::move(from), std::move(to), source_root_, true);
}

}  // namespace solo_sync
