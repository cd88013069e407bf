#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "solo/view/detail/table_core.hpp"

// The B+ tree that a table's rows and indexes share.

namespace solo::detail::table {

struct Node final : Part {
  /// A write copies one node on each level, and so touches that many counts of owners.
  static constexpr std::size_t capacity = 16;
  /// A node with no more than this is refilled before it loses a slot.
  static constexpr std::size_t sparse = 4;

  Node(std::size_t its_height, std::uint64_t its_serial) noexcept
      : height(its_height), serial(its_serial) {}

  std::span<const Slot> used() const noexcept { return {slots.data(), size}; }
  void insert(std::size_t at, Slot slot) noexcept;
  Slot remove(std::size_t at) noexcept;

  /// Zero for a leaf.
  std::size_t height;
  std::uint64_t serial;
  std::size_t size = 0;
  std::array<Slot, capacity> slots{};
};

inline Node& node_in(const Link& link) noexcept { return static_cast<Node&>(*link.get()); }

/// The way from a root to a place in a leaf, by height.
struct Path {
  /// Nodes off the right edge have four children at least, so no memory holds a taller tree.
  static constexpr std::size_t max_height = 32;

  struct Step {
    Node* node;
    std::size_t at;
  };

  Node& leaf() const noexcept { return *steps[0].node; }
  Slot& slot() const noexcept { return leaf().slots[steps[0].at]; }
  bool needs_room() const noexcept { return leaf().size == Node::capacity; }
  bool needs_refill() const noexcept { return top != 0 && leaf().size <= Node::sparse; }

  std::array<Step, max_height> steps;
  std::size_t top;
};

/// Copies the nodes on the path that other trees share, so that they can be changed.
void own(Link& root, Path& path);

/// Changes the shape of a tree, and never its contents. That spoils the path that it is given.
class TreeShaper {
 public:
  /// A step towards room in the path's leaf, and one towards a slot that it can spare.
  void split(Path& path);
  void refill(Path& path);
  /// Makes the tree of these leaf slots.
  void build(std::vector<Slot> slots);

 protected:
  explicit TreeShaper(Link& root) noexcept : root_(root) {}
  ~TreeShaper() = default;

  /// Sets the key and value of an inner node's slot from its child.
  virtual void summarise(Slot& slot) const noexcept = 0;
  virtual std::uint64_t new_serial() noexcept { return 0; }
  /// The slot has come to that node, or is leaving it. If these throw, the tree is only fit to be
  /// destroyed.
  virtual void on_enter(const Node& /*node*/, const Slot& /*slot*/) {}
  virtual void on_leave(const Node& /*node*/, const Slot& /*slot*/) {}

 private:
  void adopt(Node& parent, std::size_t at, Link child);
  void transfer(Node& from, std::size_t first, std::size_t count, Node& to, std::size_t at);

  Link& root_;
};

}  // namespace solo::detail::table
