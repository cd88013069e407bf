#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "solo/view/detail/table_core.hpp"

// An index is a tree of pairs in ascending order, in which a pair may occur more than once. An edit
// that throws has not changed what it holds.

namespace solo::detail::table {

struct Pair {
  auto operator<=>(const Pair&) const = default;

  std::uint64_t key;
  std::uint64_t value;
};

/// The least value that is paired with `from.key` and is not below `from.value`.
std::optional<std::uint64_t> look_up(const Link& index, Pair from) noexcept;
void add_pair(Link& index, Pair pair);
/// The index has it.
void remove_pair(Link& index, Pair pair);
Link index_of(std::vector<Pair> pairs);

}  // namespace solo::detail::table
