#include "disk/scan.hpp"

#include <dirent.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <string_view>

#include "disk/cursor.hpp"
#include "disk/directory.hpp"

namespace solo_sync {
namespace {

Entry examine(const Directory& directory, const char* name, const std::string& prefix) {
  Entry entry{.path = prefix + name};
  struct stat status{};
  if (::fstatat(directory.get(), name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    entry.error = {errno, std::generic_category()};
  } else if (S_ISREG(status.st_mode)) {
    entry.size = static_cast<std::uint64_t>(status.st_size);
  } else if (S_ISDIR(status.st_mode)) {
    entry.kind = Entry::Kind::directory;
  } else {
    entry.kind = S_ISLNK(status.st_mode) ? Entry::Kind::link : Entry::Kind::special;
  }
  return entry;
}

std::vector<Entry> list(const Directory& directory, const std::string& prefix) {
  Descriptor own(::dup(directory.get()), cannot_read);
  const auto close = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> stream(::fdopendir(own.get()), close);
  checked(stream ? own.release() : -1, cannot_read);

  std::vector<Entry> entries;
  for (;;) {
    errno = 0;
    const dirent* const found = ::readdir(stream.get());
    if (found == nullptr) break;
    const std::string_view name = found->d_name;
    if (name != "." && name != "..") entries.push_back(examine(directory, found->d_name, prefix));
  }
  checked(errno == 0 ? 0 : -1, cannot_read);
  std::ranges::sort(entries, {}, &Entry::path);
  return entries;
}

}  // namespace

std::vector<Entry> scan(const std::filesystem::path& root, const std::stop_token& stop) {
  const std::string unreadable = "cannot read " + root.string();
  const auto top = std::make_shared<const Directory>(
      Descriptor(::open(root.c_str(), Directory::open_flags), unreadable.c_str()));
  Cursor<Directory> cursor(top);

  std::vector<Entry> entries;
  // Depth first, so that each directory is near the one before it.
  std::vector<std::size_t> unlisted;
  const auto append = [&](std::vector<Entry> found) {
    for (std::size_t i = found.size(); i-- > 0;) {
      if (found[i].kind == Entry::Kind::directory) unlisted.push_back(entries.size() + i);
    }
    std::ranges::move(found, std::back_inserter(entries));
  };
  append(list(*top, ""));
  while (!unlisted.empty() && !stop.stop_requested()) {
    const std::size_t next = unlisted.back();
    unlisted.pop_back();
    try {
      append(list(*cursor.open(entries[next].path), entries[next].path + '/'));
    } catch (const std::system_error& error) {
      entries[next].error = error.code();
    }
  }
  return entries;
}

}  // namespace solo_sync
