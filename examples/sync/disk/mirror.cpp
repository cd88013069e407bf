#include "disk/mirror.hpp"

#include <stdexcept>

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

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

std::shared_ptr<const DirectoryPair> open_roots(const fs::path& source,
                                                const fs::path& destination) {
  if (source.empty() || destination.empty()) throw std::invalid_argument("a path is empty");
  const std::string unreadable = "cannot read " + source.string();
  const auto from = std::make_shared<const Directory>(
      Descriptor(::open(source.c_str(), Directory::open_flags), unreadable.c_str()));

  const fs::path target = resolve(destination);
  if (lies_within(target, source)) {
    throw std::invalid_argument("cannot copy " + source.string() + " into itself (" +
                                destination.string() + ")");
  }
  std::error_code reported_below;
  fs::create_directories(target.parent_path(), reported_below);
  return DirectoryPair::roots(from, target);
}

}  // namespace

Mirror::Mirror(const fs::path& source, const fs::path& destination)
    : Mirror(open_roots(source, destination)) {}

std::shared_ptr<Volume> Mirror::volume_of(const Directory& directory) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Volume>& volume = volumes_[directory.identity().first];
  if (!volume) volume = std::make_shared<Volume>(directory);
  return volume;
}

}  // namespace solo_sync
