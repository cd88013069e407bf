#include "disk/sample_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "disk/entry_copy.hpp"
#include "disk/scan.hpp"

namespace solo_sync {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_size = 64 << 10;

/// No two blocks are alike, so one that is copied to the wrong place shows.
void write_file(const fs::path& path, std::uint64_t size) {
  fs::create_directories(path.parent_path());
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  for (std::uint64_t offset = 0; offset < size; offset += block_size) {
    std::string block = std::to_string(offset) + " in " + path.filename().string();
    block.resize(std::min<std::uint64_t>(block_size, size - offset), '.');
    file << block;
  }
  file.close();
}

std::string read_block(std::ifstream& file) {
  std::string block(block_size, '\0');
  file.read(block.data(), std::ssize(block));
  block.resize(static_cast<std::size_t>(file.gcount()));
  return block;
}

bool is_same(const fs::path& left, const fs::path& right) {
  const auto type = fs::symlink_status(left).type();
  if (type != fs::symlink_status(right).type()) return false;
  if (type == fs::file_type::symlink) return fs::read_symlink(left) == fs::read_symlink(right);
  if (type != fs::file_type::regular) return true;

  std::ifstream first(left, std::ios::binary);
  std::ifstream second(right, std::ios::binary);
  while (first && second) {
    if (read_block(first) != read_block(second)) return false;
  }
  return first.eof() && second.eof();
}

}  // namespace

TemporaryDirectory::TemporaryDirectory() {
  std::string name = fs::temp_directory_path() / "solo-sync-XXXXXX";
  checked(::mkdtemp(name.data()) != nullptr ? 0 : -1, "cannot create a temporary directory");
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void make_sample_tree(const fs::path& root) {
  for (std::uint64_t i = 1; i <= 30; ++i) {
    write_file(root / "photos/été à Zürich" / ("photo " + std::to_string(i) + ".jpg"), i * 20'000);
  }
  write_file(root / "notes/to do.txt", 300);
  write_file(root / "notes/empty", 0);
  write_file(root / "videos/birthday.mov", EntryCopy::slice_size * 5 / 2);
  write_file(root / sample_video, EntryCopy::slice_size * 4);
  fs::create_directory(root / "nothing here");
  fs::create_symlink("notes/to do.txt", root / "latest");
  fs::create_symlink("gone", root / "dangling");
}

std::vector<std::string> differences(const fs::path& left, const fs::path& right) {
  std::set<std::string> paths;
  for (const auto& root : {left, right}) {
    for (auto& entry : scan(root)) paths.insert(std::move(entry.path));
  }
  std::erase_if(paths, [&](const auto& path) { return is_same(left / path, right / path); });
  return {paths.begin(), paths.end()};
}

}  // namespace solo_sync
