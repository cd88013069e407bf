#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "disk/cursor.hpp"
#include "disk/directory_pair.hpp"
#include "disk/volume.hpp"

namespace solo_sync {

/// A source tree and its destination. All writing goes through the directories that this class
/// opens, and it opens none that belongs to the source. Its calls block, and are thread-safe.
class Mirror {
 public:
  /// Creates `destination` if need be. Throws, having changed nothing, if `source` cannot be read
  /// or if `destination` is `source` or lies inside it, whatever links it is named through.
  Mirror(const std::filesystem::path& source, const std::filesystem::path& destination);

  /// Opens the directory at the relative `path` on both sides, creating what the destination
  /// lacks. Throws rather than follow a link.
  std::shared_ptr<const DirectoryPair> open(std::string_view path) { return front_.open(path); }
  /// The same for coming back to a file, which happens some way behind the copying.
  std::shared_ptr<const DirectoryPair> reopen(std::string_view path) { return rear_.open(path); }

  std::shared_ptr<Volume> volume_of(const Directory& directory);

 private:
  explicit Mirror(const std::shared_ptr<const DirectoryPair>& roots)
      : front_(roots), rear_(roots) {}

  Cursor<DirectoryPair> front_;
  Cursor<DirectoryPair> rear_;
  std::mutex mutex_;
  std::map<dev_t, std::shared_ptr<Volume>> volumes_;
};

}  // namespace solo_sync
