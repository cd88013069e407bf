#include "view/table_tree.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace solo::detail::table {
namespace {

/// Nodes are not filled to the brim, so that the next insertion does not split them again.
constexpr std::size_t comfortable = 12;

Node& own_node(Link& link) {
  if (link.is_shared()) link = Link::make<Node>(node_in(link));
  return node_in(link);
}

bool is_past_the_end(const Path& path) noexcept {
  for (std::size_t height = 1; height <= path.top; ++height) {
    if (path.steps[height].at + 1 != path.steps[height].node->size) return false;
  }
  return path.steps[0].at == path.leaf().size;
}

}  // namespace

void Node::insert(std::size_t at, Slot slot) noexcept {
  assert(at <= size && size < capacity);
  std::move_backward(slots.data() + at, slots.data() + size, slots.data() + size + 1);
  slots[at] = std::move(slot);
  ++size;
}

Slot Node::remove(std::size_t at) noexcept {
  assert(at < size);
  Slot removed = std::move(slots[at]);
  std::move(slots.data() + at + 1, slots.data() + size, slots.data() + at);
  --size;
  return removed;
}

void own(Link& root, Path& path) {
  Link* link = &root;
  for (std::size_t height = path.top; height != 0; --height) {
    Path::Step& step = path.steps[height];
    step.node = &own_node(*link);
    link = &step.node->slots[step.at].child;
  }
  path.steps[0].node = &own_node(*link);
}

void TreeShaper::adopt(Node& parent, std::size_t at, Link child) {
  Slot slot{.child = std::move(child)};
  summarise(slot);
  parent.insert(at, std::move(slot));
  on_enter(parent, parent.slots[at]);
}

void TreeShaper::transfer(Node& from, std::size_t first, std::size_t count, Node& to,
                          std::size_t at) {
  // From the back, so that a split shifts nothing in the node that it takes from.
  while (count-- != 0) {
    on_leave(from, from.slots[first + count]);
    to.insert(at, from.remove(first + count));
    on_enter(to, to.slots[at]);
  }
}

void TreeShaper::split(Path& path) {
  own(root_, path);
  std::size_t height = 0;
  while (height < path.top && path.steps[height + 1].node->size == Node::capacity) ++height;
  // A tree that grows at its end leaves nearly full nodes behind.
  const std::size_t moved = is_past_the_end(path) ? 2 : Node::capacity / 2;
  Link sibling = Link::make<Node>(height, new_serial());
  if (height == path.top) {
    assert(height + 1 < Path::max_height);
    Link former = std::exchange(root_, Link::make<Node>(height + 1, new_serial()));
    adopt(node_in(root_), 0, std::move(former));
    path.steps[height + 1] = {&node_in(root_), 0};
  }
  const auto [parent, at] = path.steps[height + 1];
  transfer(*path.steps[height].node, Node::capacity - moved, moved, node_in(sibling), 0);
  summarise(parent->slots[at]);
  adopt(*parent, at + 1, std::move(sibling));
}

void TreeShaper::refill(Path& path) {
  own(root_, path);
  std::size_t height = 1;
  while (height < path.top && path.steps[height].node->size <= Node::sparse) ++height;
  Node& parent = *path.steps[height].node;
  assert(parent.size >= 2);
  const std::size_t at = std::max<std::size_t>(path.steps[height].at, 1) - 1;
  Node& left = own_node(parent.slots[at].child);
  Node& right = own_node(parent.slots[at + 1].child);
  const std::size_t total = left.size + right.size;
  const std::size_t for_left = total <= comfortable ? total : total / 2;
  if (left.size < for_left) {
    transfer(right, 0, for_left - left.size, left, left.size);
  } else {
    transfer(left, for_left, left.size - for_left, right, 0);
  }
  summarise(parent.slots[at]);
  if (right.size != 0) return summarise(parent.slots[at + 1]);

  on_leave(parent, parent.slots[at + 1]);
  parent.remove(at + 1);
  if (parent.size != 1) return;
  assert(height == path.top);
  on_leave(parent, parent.slots[0]);
  root_ = parent.slots[0].child;
}

void TreeShaper::build(std::vector<Slot> slots) {
  for (std::size_t height = 0; !slots.empty(); ++height) {
    const std::size_t nodes = (slots.size() + comfortable - 1) / comfortable;
    std::size_t taken = 0;
    // The slots of the new nodes take the places of those that have gone into them.
    for (std::size_t made = 0; made < nodes; ++made) {
      Slot above{.child = Link::make<Node>(height, new_serial())};
      Node& node = node_in(above.child);
      for (std::size_t share = (slots.size() - taken) / (nodes - made); share != 0; --share) {
        node.insert(node.size, std::move(slots[taken++]));
        on_enter(node, node.slots[node.size - 1]);
      }
      summarise(above);
      slots[made] = std::move(above);
    }
    slots.resize(nodes);
    if (nodes != 1) continue;
    root_ = std::move(slots.front().child);
    return;
  }
}

}  // namespace solo::detail::table
