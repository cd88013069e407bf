// Finding and editing a table's rows.

#include "solo/view/detail/table_core.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <string>
#include <utility>

#include "solo/loop/errors.hpp"
#include "view/table_index.hpp"
#include "view/table_tree.hpp"

namespace solo::detail::table {
namespace {

std::size_t rows_under(const Node& node) noexcept {
  std::uint64_t rows = 0;
  for (const Slot& slot : node.used()) rows += slot.value;
  return static_cast<std::size_t>(rows);
}

/// The position may be that of the end.
void seek_position(const Link& rows, std::size_t position, Path& path) noexcept {
  Node* node = &node_in(rows);
  path.top = node->height;
  while (node->height != 0) {
    std::size_t at = 0;
    while (position >= node->slots[at].value && at + 1 < node->size) {
      position -= static_cast<std::size_t>(node->slots[at++].value);
    }
    path.steps[node->height] = {node, at};
    node = &node_in(node->slots[at].child);
  }
  path.steps[0] = {node, position};
}

std::uint64_t& count_at(const Path::Step& step) noexcept { return step.node->slots[step.at].value; }

void require_position(std::size_t position, std::size_t limit, std::size_t size) {
  if (position < limit) return;
  throw ArgumentError("position " + std::to_string(position) + " is outside a table of " +
                      std::to_string(size) + " rows");
}

Wanted id_of(const Slot& row) noexcept { return {row.key, row.item().id()}; }

}  // namespace

/// Numbers the nodes of the tree of rows, and keeps the indexes in step with it.
class Core::Shaper : public TreeShaper {
 public:
  explicit Shaper(Core& table) noexcept : TreeShaper(table.rows_), table_(table) {}
  virtual ~Shaper() = default;

  /// Takes the step on a copy, since one that fails half way cannot be taken back.
  static void reshape(Core& table, void (TreeShaper::*step)(Path&), Path& path) {
    Core copy = table;
    (Shaper(copy).*step)(path);
    table = std::move(copy);
  }

 private:
  void summarise(Slot& slot) const noexcept final {
    slot.key = node_in(slot.child).serial;
    slot.value = rows_under(node_in(slot.child));
  }
  std::uint64_t new_serial() noexcept final { return ++table_.last_serial_; }
  void on_enter(const Node& node, const Slot& slot) override {
    add_pair(index_for(node), {slot.key, node.serial});
  }
  void on_leave(const Node& node, const Slot& slot) final {
    remove_pair(index_for(node), {slot.key, node.serial});
  }
  Link& index_for(const Node& node) const noexcept {
    return node.height == 0 ? table_.leaves_ : table_.parents_;
  }

  Core& table_;
};

Core::Core(std::vector<Slot> rows) {
  /// Sorting the pairs once is several times faster than adding each.
  struct Builder final : Shaper {
    using Shaper::Shaper;
    void on_enter(const Node& node, const Slot& slot) override {
      (node.height == 0 ? leaves : parents).push_back({slot.key, node.serial});
    }
    std::vector<Pair> leaves;
    std::vector<Pair> parents;
  } builder(*this);
  builder.leaves.reserve(rows.size());
  builder.build(std::move(rows));
  leaves_ = index_of(std::move(builder.leaves));
  parents_ = index_of(std::move(builder.parents));
}

std::size_t Core::size() const noexcept { return rows_ ? rows_under(node_in(rows_)) : 0; }

std::optional<std::size_t> Core::locate(Wanted wanted, Path& path) const {
  // Ids with one hash may be in several leaves.
  for (auto leaf = look_up(leaves_, {wanted.hash, 0}); leaf;
       leaf = look_up(leaves_, {wanted.hash, *leaf + 1})) {
    Node* node = &node_in(rows_);
    path.top = node->height;
    std::array<std::uint64_t, Path::max_height> serials;
    serials[0] = *leaf;
    for (std::size_t height = 1; height < path.top; ++height) {
      serials[height] = *look_up(parents_, {serials[height - 1], 0});
    }
    std::uint64_t position = 0;
    while (node->height != 0) {
      std::size_t at = 0;
      while (node->slots[at].key != serials[node->height - 1]) position += node->slots[at++].value;
      assert(at < node->size);
      path.steps[node->height] = {node, at};
      node = &node_in(node->slots[at].child);
    }
    for (std::size_t at = 0; at < node->size; ++at) {
      if (node->slots[at].key != wanted.hash || !node->slots[at].item().has_id(wanted.id)) continue;
      path.steps[0] = {node, at};
      return static_cast<std::size_t>(position) + at;
    }
  }
  return std::nullopt;
}

const Item* Core::find(Wanted wanted) const {
  Path path;
  return locate(wanted, path) ? &path.slot().item() : nullptr;
}

std::optional<std::size_t> Core::position_of(Wanted wanted) const {
  Path path;
  return locate(wanted, path);
}

std::span<const Slot> Core::rows_from(std::size_t position) const {
  const std::size_t rows = size();
  require_position(position, rows, rows);
  Path path;
  seek_position(rows_, position, path);
  return path.leaf().used().subspan(path.steps[0].at);
}

std::vector<Slot> Core::rows() const {
  std::vector<Slot> all;
  const std::size_t count = size();
  all.reserve(count);
  while (all.size() < count) {
    for (const Slot& row : rows_from(all.size())) all.push_back(row);
  }
  return all;
}

void Core::set(Slot row) {
  Path path;
  if (!locate(id_of(row), path)) return insert_new(size(), std::move(row));
  own(rows_, path);
  std::swap(path.slot().child, row.child);
}

void Core::insert(std::size_t position, Slot row) {
  require_position(position, size() + 1, size());
  if (find(id_of(row)) != nullptr) {
    throw ArgumentError("the table has a row with that id already: use set, or move");
  }
  insert_new(position, std::move(row));
}

void Core::insert_new(std::size_t position, Slot row) {
  if (!rows_) rows_ = Link::make<Node>(0U, ++last_serial_);
  Path path;
  for (seek_position(rows_, position, path); path.needs_room();
       seek_position(rows_, position, path)) {
    Shaper::reshape(*this, &TreeShaper::split, path);
  }
  own(rows_, path);
  add_pair(leaves_, {row.key, path.leaf().serial});
  path.leaf().insert(path.steps[0].at, std::move(row));
  for (std::size_t height = 1; height <= path.top; ++height) ++count_at(path.steps[height]);
}

Slot Core::take(std::size_t position) {
  Path path;
  for (seek_position(rows_, position, path); path.needs_refill();
       seek_position(rows_, position, path)) {
    Shaper::reshape(*this, &TreeShaper::refill, path);
  }
  own(rows_, path);
  remove_pair(leaves_, {path.slot().key, path.leaf().serial});
  for (std::size_t height = 1; height <= path.top; ++height) --count_at(path.steps[height]);
  return path.leaf().remove(path.steps[0].at);
}

bool Core::erase(Wanted wanted) {
  const std::optional<std::size_t> position = position_of(wanted);
  if (position) take(*position);
  return position.has_value();
}

void Core::relocate(std::size_t from, std::size_t to) {
  require_position(std::max(from, to), size(), size());
  if (from == to) return;
  Core copy = *this;
  copy.insert_new(to, copy.take(from));
  *this = std::move(copy);
}

bool Core::move(Wanted wanted, std::size_t position) {
  const std::optional<std::size_t> from = position_of(wanted);
  if (from) relocate(*from, position);
  return from.has_value();
}

void Core::apply(const TableChange& change, const Core& target) {
  using Kind = TableChange::Kind;
  if (change.kind == Kind::moved) return relocate(change.position, change.to);
  // One row is edited whole or not at all as it is, and more cheaply without a second owner.
  Core copy = change.count > 1 ? *this : Core();
  Core& edited = change.count > 1 ? copy : *this;
  for (std::size_t done = 0; done < change.count; ++done) {
    if (change.kind == Kind::removed) {
      require_position(change.position, edited.size(), edited.size());
      edited.take(change.position);
      continue;
    }
    const std::size_t position = change.position + done;
    const Slot& row = target.rows_from(position).front();
    if (change.kind == Kind::inserted) {
      edited.insert(position, row);
    } else if (edited.rows_from(position).front().item().has_id(row.item().id())) {
      edited.set(row);
    } else {
      throw ArgumentError(to_string(change) + " is not a step from this table to that one");
    }
  }
  if (change.count > 1) *this = std::move(copy);
}

}  // namespace solo::detail::table
