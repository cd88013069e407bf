#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace solo_sync {

/// Opens the directories of a tree by their relative paths, a step at a time from the one before.
/// So a walk of the tree takes two steps for each directory, and a few descriptors, at any depth.
///
/// A `Place` is an open directory. It has `child(name)`, `identity()`, and `parent(identity)`,
/// which is null if `..` is no longer that directory. The calls block, and are thread-safe.
template <class Place>
class Cursor {
 public:
  explicit Cursor(std::shared_ptr<const Place> root) : root_(root), here_(std::move(root)) {}

  /// Throws what `child` throws.
  std::shared_ptr<const Place> open(std::string_view path) {
    const std::string wanted = path.empty() ? "" : std::string(path) + '/';
    const std::scoped_lock lock(mutex_);
    climb_to(common_size(wanted));
    while (path_.size() < wanted.size()) {
      const std::size_t start = path_.size();
      const std::string name = wanted.substr(start, wanted.find('/', start) - start);
      auto child = here_->child(name);
      above_.push_back({start, here_->identity()});
      here_ = std::move(child);
      path_ += name + '/';
    }
    return here_;
  }

 private:
  struct Ancestor {
    std::size_t path_size;
    decltype(std::declval<const Place&>().identity()) identity;
  };

  /// The length of the path of the deepest directory that is on the way both here and there.
  std::size_t common_size(std::string_view there) const {
    if (there.starts_with(path_)) return path_.size();
    const auto parting = std::ranges::partition_point(above_, [&](const Ancestor& ancestor) {
      return there.starts_with(std::string_view(path_).substr(0, ancestor.path_size));
    });
    return std::prev(parting)->path_size;
  }

  /// Climbs until the path is no longer than `size`, or to the root if that is the shorter way.
  void climb_to(std::size_t size) {
    while (path_.size() > size) {
      const bool is_near = path_.size() - size < size;
      auto parent = is_near && above_.size() > 1 ? here_->parent(above_.back().identity) : nullptr;
      if (!parent) above_.resize(1);
      here_ = parent ? std::move(parent) : root_;
      path_.resize(above_.back().path_size);
      above_.pop_back();
    }
  }

  std::shared_ptr<const Place> root_;
  std::mutex mutex_;
  std::shared_ptr<const Place> here_;
  std::string path_;  // Each name has a `/` after it.
  std::vector<Ancestor> above_;
};

}  // namespace solo_sync
