#include "disk/scan.hpp"

#include <algorithm>
#include <iterator>

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

Entry examine(const fs::directory_entry& found, const std::string& prefix) {
  Entry entry{.path = prefix + found.path().filename().string()};
  if (found.is_symlink(entry.error)) {
    entry.kind = Entry::Kind::link;
  } else if (found.is_directory(entry.error)) {
    entry.kind = Entry::Kind::directory;
  } else if (!found.is_regular_file(entry.error)) {
    entry.kind = Entry::Kind::special;
  } else if (const auto size = found.file_size(entry.error); !entry.error) {
    entry.size = size;
  }
  return entry;
}

std::error_code append_directory(const fs::path& root, const std::string& prefix,
                                 std::vector<Entry>& entries) {
  const auto first = std::ssize(entries);
  std::error_code error;
  for (fs::directory_iterator it(root / prefix, error), end; it != end; it.increment(error)) {
    entries.push_back(examine(*it, prefix));
  }
  std::ranges::sort(entries.begin() + first, entries.end(), {}, &Entry::path);
  return error;
}

}  // namespace

std::vector<Entry> scan(const fs::path& root, const std::stop_token& stop) {
  std::vector<Entry> entries;
  if (const auto error = append_directory(root, "", entries)) {
    throw std::system_error(error, "cannot read " + root.string());
  }
  // The list is its own work queue, so the depth of the tree costs no stack.
  for (std::size_t i = 0; i < entries.size() && !stop.stop_requested(); ++i) {
    if (entries[i].kind == Entry::Kind::directory) {
      const auto error = append_directory(root, entries[i].path + '/', entries);
      entries[i].error = error;
    }
  }
  return entries;
}

}  // namespace solo_sync
