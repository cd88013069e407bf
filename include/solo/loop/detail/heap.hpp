#pragma once

#include <cstdint>

#include "solo/export.hpp"

namespace solo::detail {

/// A place in a `Heap`, which orders by `rank` and then by `sequence`.
struct HeapNode {
  std::int64_t rank = 0;
  std::uint64_t sequence = 0;
  HeapNode* child = nullptr;
  HeapNode* sibling = nullptr;
  /// The parent of a first child, the left sibling of any other, and the node itself at the top.
  HeapNode* back = nullptr;

  bool is_in_heap() const noexcept { return back != nullptr; }
};

/// An intrusive pairing heap. It owns nothing, never allocates and never recurses.
class SOLO_API Heap {
 public:
  HeapNode* top() const noexcept { return top_; }
  void push(HeapNode& node) noexcept;
  /// Does nothing if the node is in no heap.
  void remove(HeapNode& node) noexcept;

 private:
  void add_tree(HeapNode* tree) noexcept;

  HeapNode* top_ = nullptr;
};

}  // namespace solo::detail
