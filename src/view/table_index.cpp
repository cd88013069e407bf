#include "view/table_index.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "view/table_tree.hpp"

namespace solo::detail::table {
namespace {

void note_greatest(Slot& slot) noexcept {
  const Slot& greatest = node_in(slot.child).used().back();
  slot.key = greatest.key;
  slot.value = greatest.value;
}

class IndexShaper final : public TreeShaper {
 public:
  explicit IndexShaper(Link& index) noexcept : TreeShaper(index) {}

 private:
  void summarise(Slot& slot) const noexcept override { note_greatest(slot); }
};

/// To the first pair that is not below `pair`, or else past the last.
void seek_pair(const Link& index, Pair pair, Path& path) noexcept {
  Node* node = &node_in(index);
  for (path.top = node->height;;) {
    const Slot* slot = node->slots.data();
    const Slot* const last = slot + node->size - (node->height != 0 ? 1 : 0);
    while (slot != last && slot->key < pair.key) ++slot;
    while (slot != last && slot->key == pair.key && slot->value < pair.value) ++slot;
    path.steps[node->height] = {node, static_cast<std::size_t>(slot - node->slots.data())};
    if (node->height == 0) return;
    node = &node_in(slot->child);
  }
}

void note_greatest_above(const Path& path) noexcept {
  for (std::size_t height = 1; height <= path.top; ++height) {
    note_greatest(path.steps[height].node->slots[path.steps[height].at]);
  }
}

}  // namespace

std::optional<std::uint64_t> look_up(const Link& index, Pair from) noexcept {
  if (!index) return std::nullopt;
  Path path;
  seek_pair(index, from, path);
  if (path.steps[0].at == path.leaf().size || path.slot().key != from.key) return std::nullopt;
  return path.slot().value;
}

void add_pair(Link& index, Pair pair) {
  if (!index) index = Link::make<Node>(0U, 0U);
  Path path;
  for (seek_pair(index, pair, path); path.needs_room(); seek_pair(index, pair, path)) {
    IndexShaper(index).split(path);
  }
  own(index, path);
  path.leaf().insert(path.steps[0].at, {pair.key, pair.value});
  note_greatest_above(path);
}

void remove_pair(Link& index, Pair pair) {
  Path path;
  for (seek_pair(index, pair, path); path.needs_refill(); seek_pair(index, pair, path)) {
    IndexShaper(index).refill(path);
  }
  own(index, path);
  assert(path.slot().key == pair.key && path.slot().value == pair.value);
  path.leaf().remove(path.steps[0].at);
  note_greatest_above(path);
}

Link index_of(std::vector<Pair> pairs) {
  if (!std::is_sorted(pairs.begin(), pairs.end())) std::sort(pairs.begin(), pairs.end());
  std::vector<Slot> slots;
  slots.reserve(pairs.size());
  for (const Pair& pair : pairs) slots.push_back({pair.key, pair.value});
  Link index;
  IndexShaper(index).build(std::move(slots));
  return index;
}

}  // namespace solo::detail::table
