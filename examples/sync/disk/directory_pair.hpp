#pragma once

#include <memory>
#include <string>
#include <utility>

#include "disk/directory.hpp"

namespace solo_sync {

/// A directory of the source tree and its counterpart in the destination, both open: a place for a
/// `Cursor`. The counterpart has the source's permissions, but for as long as any pair has it open,
/// its owner may write to it.
class DirectoryPair {
 public:
  using Side = std::shared_ptr<const Directory>;

  /// The roots. It creates `destination` if need be, and otherwise leaves its permissions alone.
  static std::shared_ptr<const DirectoryPair> roots(const Side& source,
                                                    const std::string& destination);

  DirectoryPair(Side source, Side destination, Identity source_root, bool sets_permissions);
  DirectoryPair(const DirectoryPair&) = delete;
  DirectoryPair& operator=(const DirectoryPair&) = delete;
  ~DirectoryPair();

  const Directory& source() const { return *source_; }
  const Directory& destination() const { return *destination_; }

  std::pair<Identity, Identity> identity() const {
    return {source_->identity(), destination_->identity()};
  }
  /// Creates what the destination lacks. Throws rather than follow a link or enter the source.
  std::shared_ptr<const DirectoryPair> child(const std::string& name) const;
  std::shared_ptr<const DirectoryPair> parent(const std::pair<Identity, Identity>& expected) const;

 private:
  Side source_;
  Side destination_;
  Identity source_root_;
  bool is_unlocked_ = false;
};

}  // namespace solo_sync
