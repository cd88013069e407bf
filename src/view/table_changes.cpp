// The differences between two tables.

#include <algorithm>
#include <bit>
#include <limits>
#include <ostream>
#include <utility>

#include "solo/view/detail/table_core.hpp"
#include "view/table_tree.hpp"

namespace solo {

std::string to_string(const TableChange& change) {
  constexpr std::array names{"removed ", "moved ", "inserted ", "changed "};
  std::string text = names[static_cast<std::size_t>(change.kind)] + std::to_string(change.position);
  if (change.kind == TableChange::Kind::moved) return text + " to " + std::to_string(change.to);
  return change.count == 1 ? text : text + "-" + std::to_string(change.position + change.count - 1);
}

std::ostream& operator<<(std::ostream& out, const TableChange& change) {
  return out << to_string(change);
}

namespace detail::table {
namespace {

constexpr std::size_t unmatched = std::numeric_limits<std::size_t>::max();

/// A node or a row of one table that the other may lack, or have elsewhere.
struct Piece {
  const Item& item() const noexcept { return static_cast<const Item&>(*part); }
  bool has_id_of(const Piece& other) const {
    return part == other.part || (hash == other.hash && item().has_id(other.item().id()));
  }

  const Part* part;
  std::uint64_t hash;
  std::size_t position;
};
using Pieces = std::vector<Piece>;

/// Calls `visit(position, a's row, b's row)` for the rows that two trees of one shape do not share,
/// in order. It returns false as soon as that does, or the shapes differ. Most writes leave the
/// shape as it was, and this needs no memory.
template <class F>
bool walk_in_step(const Node& a, const Node& b, std::size_t position, const F& visit) {
  if (a.height != b.height || a.size != b.size) return false;
  for (std::size_t at = 0; at < a.size; position += static_cast<std::size_t>(a.slots[at++].value)) {
    const Slot& in_a = a.slots[at];
    const Slot& in_b = b.slots[at];
    if (in_a.child.get() == in_b.child.get()) continue;
    if (in_a.value != in_b.value) return false;
    if (a.height == 0 ? !visit(position, in_a, in_b)
                      : !walk_in_step(node_in(in_a.child), node_in(in_b.child), position, visit)) {
      return false;
    }
  }
  return true;
}

/// Replaces nodes by what they hold. `spare` lends its memory.
void open_nodes(Pieces& nodes, Pieces& spare) {
  std::size_t slots = 0;
  for (const Piece& piece : nodes) slots += static_cast<const Node&>(*piece.part).size;
  spare.resize(slots);
  Piece* next = spare.data();
  for (const Piece& piece : nodes) {
    std::size_t position = piece.position;
    for (const Slot& slot : static_cast<const Node&>(*piece.part).used()) {
      *next++ = {slot.child.get(), slot.key, position};
      position += static_cast<std::size_t>(slot.value);
    }
  }
  nodes.swap(spare);
}

/// Drops the pieces at both ends for which `are_alike(index in a, index in b)` holds.
template <class F>
void trim_ends(Pieces& a, Pieces& b, F are_alike) {
  while (!a.empty() && !b.empty() && are_alike(a.size() - 1, b.size() - 1)) {
    a.pop_back();
    b.pop_back();
  }
  std::size_t leading = 0;
  while (leading < a.size() && leading < b.size() && are_alike(leading, leading)) ++leading;
  a.erase(a.begin(), a.begin() + static_cast<std::ptrdiff_t>(leading));
  b.erase(b.begin(), b.begin() + static_cast<std::ptrdiff_t>(leading));
}

void drop_shared_nodes(Pieces& a, Pieces& b) {
  trim_ends(a, b, [&](std::size_t in_a, std::size_t in_b) { return a[in_a].part == b[in_b].part; });
  if (a.empty() || b.empty() || a.size() + b.size() == 2) return;
  std::vector<const Part*> all;
  all.reserve(a.size() + b.size());
  for (const Pieces* side : {&a, &b}) {
    for (const Piece& piece : *side) all.push_back(piece.part);
  }
  std::ranges::sort(all);
  const auto is_shared = [&all](const Piece& piece) {
    return std::ranges::equal_range(all, piece.part).size() == 2;
  };
  std::erase_if(a, is_shared);
  std::erase_if(b, is_shared);
}

/// The rows that are not listed before that one. They are *fixed*: both tables have them, in the
/// same order, since no edit changes the order of nodes.
std::size_t fixed_before(const Pieces& rows, std::size_t index) noexcept {
  return rows[index].position - index;
}

/// The rows of two tables, but for those that are fixed.
struct Difference {
  Difference(const Link& before_root, const Link& after_root) {
    const auto levels_of = [](const Link& root, Pieces& pieces) -> std::size_t {
      if (!root) return 0;
      pieces.reserve(2 * Node::capacity);
      pieces.push_back({root.get(), 0, 0});
      return node_in(root).height + 1;
    };
    std::size_t before_levels = levels_of(before_root, before);
    std::size_t after_levels = levels_of(after_root, after);
    Pieces spare;
    spare.reserve(2 * Node::capacity);
    for (; before_levels > after_levels; --before_levels) open_nodes(before, spare);
    for (; after_levels > before_levels; --after_levels) open_nodes(after, spare);
    for (; after_levels != 0; --after_levels) {
      drop_shared_nodes(before, after);
      open_nodes(before, spare);
      open_nodes(after, spare);
    }
    trim_ends(before, after, [this](std::size_t was, std::size_t is) {
      return before[was].part == after[is].part &&
             fixed_before(before, was) == fixed_before(after, is);
    });
  }

  Pieces before;
  Pieces after;
};

/// For each row of `after`, the index in `before` of the one with its id.
std::vector<std::size_t> match_ids(const Pieces& before, const Pieces& after) {
  // Open addressing. The multiplication spreads hashes that differ only in a few bits.
  const auto bits = static_cast<int>(std::bit_width(before.size())) + 1;
  std::vector<std::size_t> buckets(std::size_t{1} << bits, unmatched);
  const auto probe = [&](const Piece& row, auto is_wanted) -> std::size_t& {
    auto at = static_cast<std::size_t>((row.hash * 0x9E3779B97F4A7C15U) >> (64 - bits));
    while (buckets[at] != unmatched && !is_wanted(buckets[at]))
      at = (at + 1) & (buckets.size() - 1);
    return buckets[at];
  };
  for (std::size_t was = 0; was < before.size(); ++was) {
    probe(before[was], [](std::size_t /*taken*/) { return false; }) = was;
  }
  std::vector<std::size_t> origins;
  origins.reserve(after.size());
  for (const Piece& row : after) {
    origins.push_back(probe(row, [&](std::size_t was) { return before[was].has_id_of(row); }));
  }
  return origins;
}

/// Counts the occupied places before a place, in logarithmic time: a Fenwick tree.
class Occupancy {
 public:
  explicit Occupancy(std::size_t places) : sums_(places + 1) {}

  void add(std::size_t place, std::ptrdiff_t rows) noexcept {
    for (std::size_t at = place + 1; at < sums_.size(); at += at & (~at + 1)) sums_[at] += rows;
  }
  std::size_t before(std::size_t place) const noexcept {
    std::ptrdiff_t rows = 0;
    for (; place != 0; place &= place - 1) rows += sums_[place];
    return static_cast<std::size_t>(rows);
  }

 private:
  std::vector<std::ptrdiff_t> sums_;
};

/// Appends the row to the last step if it continues that, and otherwise adds a step.
void add_row(std::vector<TableChange>& steps, TableChange::Kind kind, std::size_t position) {
  if (!steps.empty() && steps.back().kind == kind &&
      steps.back().position + steps.back().count == position) {
    ++steps.back().count;
  } else {
    steps.push_back({kind, position});
  }
}

/// Lists the steps for a difference.
class Listing {
 public:
  explicit Listing(const Difference& difference)
      : before_(difference.before),
        after_(difference.after),
        origins_(match_ids(before_, after_)),
        fates_(before_.size(), Fate::removed) {
    for (const std::size_t was : origins_) {
      if (was != unmatched) fates_[was] = Fate::moved;
    }
    choose_rows_that_stay();
  }

  std::vector<TableChange> steps() const {
    using Kind = TableChange::Kind;
    std::vector<TableChange> steps;
    for (std::size_t was = 0; was < before_.size(); ++was) {
      if (fates_[was] == Fate::removed) add_row(steps, Kind::removed, before_[was].position);
    }
    std::ranges::reverse(steps);
    if (std::ranges::count(fates_, Fate::moved) != 0) add_moves(steps);
    for (std::size_t is = 0; is < after_.size(); ++is) {
      if (origins_[is] == unmatched) add_row(steps, Kind::inserted, after_[is].position);
    }
    for (std::size_t is = 0; is < after_.size(); ++is) {
      if (origins_[is] == unmatched || before_[origins_[is]].part == after_[is].part) continue;
      add_row(steps, Kind::changed, after_[is].position);
    }
    return steps;
  }

 private:
  enum class Fate : std::uint8_t { removed, moved, stays };

  /// The longest sequence of rows that have kept their order, among themselves and the fixed ones.
  void choose_rows_that_stay() {
    // For each length, the least row that ends such a sequence; and for each row, the one before.
    std::vector<std::size_t> ends;
    std::vector<std::size_t> previous(before_.size(), unmatched);
    for (std::size_t is = 0; is < after_.size(); ++is) {
      const std::size_t was = origins_[is];
      if (was == unmatched || fixed_before(before_, was) != fixed_before(after_, is)) continue;
      const bool extends = ends.empty() || ends.back() < was;
      const auto end = extends ? ends.insert(ends.end(), was) : std::ranges::lower_bound(ends, was);
      *end = was;
      if (end != ends.begin()) previous[was] = end[-1];
    }
    for (std::size_t was = ends.empty() ? unmatched : ends.back(); was != unmatched;
         was = previous[was]) {
      fates_[was] = Fate::stays;
    }
  }

  /// Lays the old and the new places of the rows out in one line, on which a row that stays has a
  /// single place. A row's position at any time is the number of rows before its place.
  void add_moves(std::vector<TableChange>& steps) const {
    std::vector<std::size_t> old_places(before_.size());
    std::vector<std::pair<std::size_t, std::size_t>> arrivals;
    Occupancy occupied(before_.size() + after_.size());
    for (std::size_t was = 0, is = 0, place = 0;; ++place) {
      while (was < before_.size() && fates_[was] == Fate::removed) ++was;
      while (is < after_.size() && origins_[is] == unmatched) ++is;
      const bool leaves = was < before_.size() && fates_[was] == Fate::moved;
      const bool arrives = is < after_.size() && fates_[origins_[is]] == Fate::moved;
      if (arrives && (!leaves || fixed_before(after_, is) < fixed_before(before_, was))) {
        arrivals.emplace_back(is++, place);
        continue;
      }
      if (was == before_.size()) break;
      if (!leaves) ++is;
      old_places[was++] = place;
      occupied.add(place, 1);
    }
    for (const auto& [is, place] : arrivals) {
      const std::size_t was = origins_[is];
      const std::size_t from = fixed_before(before_, was) + occupied.before(old_places[was]);
      occupied.add(old_places[was], -1);
      const std::size_t to = fixed_before(after_, is) + occupied.before(place);
      occupied.add(place, 1);
      if (from != to) steps.push_back({TableChange::Kind::moved, from, 1, to});
    }
  }

  const Pieces& before_;
  const Pieces& after_;
  std::vector<std::size_t> origins_;
  std::vector<Fate> fates_;
};

}  // namespace

std::vector<TableChange> Core::changes_since(const Core& before) const {
  if (rows_.get() == before.rows_.get()) return {};
  std::vector<TableChange> steps;
  const auto add_if_written = [&steps](std::size_t position, const Slot& was, const Slot& is) {
    if (was.key != is.key || !was.item().has_id(is.item().id())) return false;
    add_row(steps, TableChange::Kind::changed, position);
    return true;
  };
  if (rows_ && before.rows_ &&
      walk_in_step(node_in(before.rows_), node_in(rows_), 0, add_if_written)) {
    return steps;
  }
  return Listing(Difference(before.rows_, rows_)).steps();
}

bool Core::equals(const Core& other, bool (*are_equal)(const Item&, const Item&)) const {
  if (rows_.get() == other.rows_.get()) return true;
  if (size() != other.size()) return false;
  if (size() == 0) return true;
  bool differs = false;
  const auto are_alike = [&](const Item& a, const Item& b) {
    differs = &a != &b && (are_equal == nullptr || !are_equal(a, b));
    return !differs;
  };
  const auto visit = [&](std::size_t /*position*/, const Slot& a, const Slot& b) {
    return are_alike(a.item(), b.item());
  };
  if (walk_in_step(node_in(rows_), node_in(other.rows_), 0, visit) || differs) return !differs;
  const Difference rows(rows_, other.rows_);
  return std::ranges::equal(rows.before, rows.after, [&](const Piece& a, const Piece& b) {
    return a.position == b.position && are_alike(a.item(), b.item());
  });
}

}  // namespace detail::table
}  // namespace solo
