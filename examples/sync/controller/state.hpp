#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <solo/view/table.hpp>
#include <string>

#include "controller/entry.hpp"

namespace solo_sync {

/// Entries of every kind are numbered from zero, in the order in which they were added.
using FileId = std::size_t;

enum class Phase { queued, copying, copied, failed, cancelled };

struct FileStatus {
  FileId id = 0;
  std::shared_ptr<const Entry> entry;
  Phase phase = Phase::queued;
  std::uint64_t sent = 0;
  std::string error{};  ///< Empty unless it failed.

  bool is_over() const { return phase != Phase::queued && phase != Phase::copying; }
};

struct Totals {
  std::size_t files = 0;
  std::size_t copied = 0;
  std::size_t failed = 0;
  std::size_t cancelled = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_left = 0;  ///< A file that failed or was cancelled has none left.

  std::size_t files_left() const { return files - copied - failed - cancelled; }

  /// How far the work has come, from 0 to 1.
  double fraction() const;

  void add(const FileStatus& file);
  void remove(const FileStatus& file);
};

using Files = solo::Table<FileId, FileStatus>;

/// A write copies no file's status but the one that it changes.
struct State {
  /// Adds or replaces the status of a file.
  void put(FileStatus file);

  bool paused = false;
  Totals totals{};
  Files files{};
  std::optional<FileStatus> changed{};  ///< The file that this write is about, if any.
};

/// How it shows in a trace: `3 of 8 left, paused`.
std::ostream& operator<<(std::ostream& out, const State& state);

}  // namespace solo_sync
