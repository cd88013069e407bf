#include "solo/loop/detail/heap.hpp"

#include <utility>

namespace solo::detail {
namespace {

bool precedes(const HeapNode& a, const HeapNode& b) noexcept {
  return a.rank != b.rank ? a.rank < b.rank : a.sequence < b.sequence;
}

/// Makes the later of two trees the first child of the earlier, and returns the earlier.
HeapNode* meld(HeapNode* first, HeapNode* second) noexcept {
  if (precedes(*second, *first)) std::swap(first, second);
  second->sibling = first->child;
  if (first->child != nullptr) first->child->back = second;
  second->back = first;
  first->child = second;
  return first;
}

/// Melds a row of siblings: in pairs from the left, then the pairs from the right.
HeapNode* meld_row(HeapNode* row) noexcept {
  HeapNode* pairs = nullptr;
  while (row != nullptr) {
    HeapNode* tree = std::exchange(row, row->sibling);
    if (row != nullptr) tree = meld(tree, std::exchange(row, row->sibling));
    tree->sibling = std::exchange(pairs, tree);
  }
  HeapNode* tree = std::exchange(pairs, pairs->sibling);
  while (pairs != nullptr) tree = meld(tree, std::exchange(pairs, pairs->sibling));
  return tree;
}

}  // namespace

void Heap::add_tree(HeapNode* tree) noexcept {
  top_ = top_ == nullptr ? tree : meld(top_, tree);
  top_->sibling = nullptr;
  top_->back = top_;
}

void Heap::push(HeapNode& node) noexcept {
  node.child = nullptr;
  add_tree(&node);
}

void Heap::remove(HeapNode& node) noexcept {
  if (!node.is_in_heap()) return;
  if (&node == top_) {
    top_ = nullptr;
  } else {
    (node.back->child == &node ? node.back->child : node.back->sibling) = node.sibling;
    if (node.sibling != nullptr) node.sibling->back = node.back;
  }
  node.back = nullptr;
  if (node.child != nullptr) add_tree(meld_row(node.child));
}

}  // namespace solo::detail
