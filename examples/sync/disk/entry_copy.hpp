#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "controller/entry.hpp"
#include "disk/contents_copy.hpp"
#include "disk/mirror.hpp"
#include "disk/posix.hpp"

namespace solo_sync {

/// Copies one entry, a slice at a time.
///
/// A file or link is built with no name or a temporary one, and is named once it is whole. So its
/// own name never shows a part of it, and what had that name is replaced, not written through.
/// It is durable before it replaces anything.
class EntryCopy {
 public:
  static constexpr std::uint64_t slice_size = 8 << 20;

  /// Touches nothing yet. Both arguments must outlive this object.
  EntryCopy(Mirror& mirror, const Entry& entry) : mirror_(mirror), entry_(entry) {}
  EntryCopy(const EntryCopy&) = delete;
  EntryCopy& operator=(const EntryCopy&) = delete;
  ~EntryCopy() { discard(); }

  /// Copies the next slice, and returns whether more is left. A small file takes one call.
  /// Blocks, and throws an error that is worded for the user.
  bool advance();

  /// After the last slice: a volume that must be flushed before `commit`, or null if all is done.
  const std::shared_ptr<Volume>& awaited_volume() const { return awaited_volume_; }
  /// Gives the copy its name. Blocks.
  void commit();

  /// Removes what an unfinished copy has written. Blocks.
  void discard() noexcept;

  std::uint64_t copied() const { return contents_ ? contents_->copied() : 0; }

 private:
  void locate();
  void copy_link();
  void open_file();
  void create_output(mode_t mode);
  void close_output();
  void make_durable(int written);
  void finish();
  int destination();

  Mirror& mirror_;
  const Entry& entry_;
  std::shared_ptr<const DirectoryPair> directory_;
  std::string_view directory_path_;
  std::string name_;
  std::string temporary_name_;  // Empty unless there is something to remove.
  Descriptor input_;
  Descriptor output_;
  std::optional<ContentsCopy> contents_;
  std::shared_ptr<Volume> awaited_volume_;
};

}  // namespace solo_sync
