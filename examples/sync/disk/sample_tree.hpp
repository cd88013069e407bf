#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace solo_sync {

/// A new directory under the system's temporary one, removed with its contents on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The largest file of the sample tree: long enough to be cancelled midway.
inline constexpr const char* sample_video = "videos/holiday.mov";

/// Fills `root` with small, large and empty files, awkward names and links.
void make_sample_tree(const std::filesystem::path& root);

/// The paths that only one of the trees has, or that differ in kind, content or link target.
std::vector<std::string> differences(const std::filesystem::path& left,
                                     const std::filesystem::path& right);

}  // namespace solo_sync
