#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solo/export.hpp"
#include "solo/view/table_change.hpp"

namespace solo::detail::table {

/// A row or a node, which any number of tables on any threads may share.
class Part {
 public:
  Part() = default;
  /// A copy has one owner.
  Part(const Part& /*other*/) noexcept {}
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

 private:
  friend class Link;
  std::atomic<std::size_t> owners_ = 1;
};

/// An owner of a part, or empty.
class Link {
 public:
  Link() = default;
  template <class P, class... Args>
  static Link make(Args&&... args) {
    Link link;
    link.part_ = new P(std::forward<Args>(args)...);
    return link;
  }
  Link(const Link& other) noexcept : part_(other.part_) {
    if (part_ != nullptr) part_->owners_.fetch_add(1, std::memory_order_relaxed);
  }
  Link(Link&& other) noexcept : part_(std::exchange(other.part_, nullptr)) {}
  Link& operator=(Link other) noexcept {
    std::swap(part_, other.part_);
    return *this;
  }
  ~Link() {
    if (part_ != nullptr && part_->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete part_;
    }
  }

  Part* get() const noexcept { return part_; }
  explicit operator bool() const noexcept { return part_ != nullptr; }
  bool is_shared() const noexcept { return part_->owners_.load(std::memory_order_acquire) != 1; }

 private:
  Part* part_ = nullptr;
};

/// A row with its id. It never changes.
class Item : public Part {
 public:
  virtual const void* id() const noexcept = 0;
  virtual bool has_id(const void* id) const = 0;
};

/// One place in a node. In the tree of rows, a leaf's holds a hash, 1 and an item, and an inner
/// node's holds a serial number, a count of rows and that child. In an index, a leaf's holds a
/// pair, and an inner node's holds the greatest pair of its child.
struct Slot {
  const Item& item() const noexcept { return static_cast<const Item&>(*child.get()); }

  std::uint64_t key = 0;
  std::uint64_t value = 0;
  Link child{};
};

/// What to look for.
struct Wanted {
  std::uint64_t hash;
  const void* id;
};

struct Path;

/// A table without its types: three B+ trees, whose nodes are copied on a write if they are shared.
///
/// The first holds the rows in order. Its nodes have serial numbers, which their copies keep. The
/// others say which leaf has the id of a hash, and which node is the parent of which. So an id
/// leads to a position, and no edit has to renumber the rows after it.
///
/// An edit that throws has changed nothing.
class SOLO_API Core {
 public:
  Core() = default;
  /// From leaf slots whose ids differ.
  explicit Core(std::vector<Slot> rows);

  std::size_t size() const noexcept;
  const Item* find(Wanted wanted) const;
  std::optional<std::size_t> position_of(Wanted wanted) const;
  /// The row at `position`, and those after it in the same leaf.
  std::span<const Slot> rows_from(std::size_t position) const;
  std::vector<Slot> rows() const;

  void set(Slot row);
  void insert(std::size_t position, Slot row);
  bool erase(Wanted wanted);
  bool move(Wanted wanted, std::size_t position);
  void apply(const TableChange& change, const Core& target);

  // table_changes.cpp.

  std::vector<TableChange> changes_since(const Core& before) const;
  /// `are_equal` is asked about rows that are not the very same. Without it those differ.
  bool equals(const Core& other, bool (*are_equal)(const Item&, const Item&)) const;

 private:
  class Shaper;

  std::optional<std::size_t> locate(Wanted wanted, Path& path) const;
  void insert_new(std::size_t position, Slot row);
  Slot take(std::size_t position);
  void relocate(std::size_t from, std::size_t to);

  Link rows_;
  Link leaves_;
  Link parents_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace solo::detail::table
