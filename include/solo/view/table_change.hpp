#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>

#include "solo/export.hpp"

namespace solo {

/// One step from a table to another. Its positions hold once the steps before it have been taken.
struct TableChange {
  /// A listing has rows `removed`, `moved`, `inserted` and `changed`, in that order. So the last
  /// two kinds have their final positions.
  enum class Kind : std::uint8_t { removed, moved, inserted, changed };

  bool operator==(const TableChange&) const = default;

  /// What has happened to the rows.
  Kind kind = Kind::changed;
  /// The first of the rows.
  std::size_t position = 0;
  /// How many rows, which for a move is 1.
  std::size_t count = 1;
  /// For a move: the row's position after it.
  std::size_t to = 0;
};

/// `removed 3`, `inserted 3-5` or `moved 3 to 7`.
SOLO_API std::string to_string(const TableChange& change);
SOLO_API std::ostream& operator<<(std::ostream& out, const TableChange& change);

}  // namespace solo
