#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "disk/posix.hpp"

namespace solo_sync {

/// A directory of the source tree and its counterpart in the destination, both open.
struct DirectoryPair {
  std::string path;
  Descriptor source;
  Descriptor destination;
};

/// A source tree and its destination. All writing goes through the directories that this class
/// opens, and it opens none that belongs to the source. Its calls block, and are thread-safe.
class Mirror {
 public:
  /// Creates `destination` if need be. Throws, having changed nothing, if `source` cannot be read
  /// or if `destination` is `source` or lies inside it, whatever links it is named through.
  Mirror(const std::filesystem::path& source, const std::filesystem::path& destination);

  /// Opens the directory at the relative `path` on both sides, creating what the destination
  /// lacks. Throws rather than follow a link.
  std::shared_ptr<const DirectoryPair> open(std::string_view path);

 private:
  std::shared_ptr<const DirectoryPair> descend(const DirectoryPair& parent,
                                               const std::filesystem::path& name) const;

  std::shared_ptr<const DirectoryPair> root_;
  std::mutex mutex_;
  std::shared_ptr<const DirectoryPair> last_;  // Most files are beside the one before them.
};

}  // namespace solo_sync
