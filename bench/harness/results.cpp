// Prints the results as Markdown.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string_view>

#include "harness/registry.hpp"

namespace bench {
namespace {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

/// Columns appear in the order in which they were first filled, and rows sorted by name.
class Table {
 public:
  void set(const std::string& row, const std::string& column, const std::string& text) {
    if (std::ranges::find(columns_, column) == columns_.end()) columns_.push_back(column);
    rows_[row][column] = text;
    widths_[column] = std::max({widths_[column], column.size(), text.size()});
  }

  void set_label(const std::string& row, const std::string& column, const std::string& text) {
    labels_.insert(column);
    set(row, column, text);
  }

  void print(const std::string& title) const {
    if (rows_.empty()) return;
    std::cout << '\n' << title << "\n\n";
    print_line([](const std::string& column) { return column; });
    print_line([&](const std::string& column) { return std::string(widths_.at(column), '-'); });
    for (const auto& row : rows_) {
      print_line([&](const std::string& column) {
        return row.second.contains(column) ? row.second.at(column) : "";
      });
    }
  }

 private:
  void print_line(const std::function<std::string(const std::string&)>& text_of) const {
    for (const std::string& column : columns_) {
      std::cout << "| " << (labels_.contains(column) ? std::left : std::right)
                << std::setw(static_cast<int>(widths_.at(column))) << text_of(column) << ' ';
    }
    std::cout << "|\n";
  }

  std::vector<std::string> columns_;
  std::set<std::string> labels_;  // the columns that are aligned left
  std::map<std::string, std::size_t> widths_;
  std::map<std::string, std::map<std::string, std::string>> rows_;
};

/// solo's sides, then the peers, with the floor last.
template <class Cell>
std::vector<Cell> in_column_order(std::vector<Cell> cells) {
  std::ranges::sort(cells, {}, [](const Cell& cell) {
    return std::pair(!is_solo(cell.side), std::string_view(cell.side));
  });
  return cells;
}

const char* verdict(bool is_met) { return is_met ? "    met" : " missed"; }

void add_ratio(Table& table, const TimedCell& solo) {
  const Row& row = solo.row;
  for (const TimedCell& other : timed_cells()) {
    if (other.row.name != row.name || other.side != row.yardstick || !other.best_seconds) continue;
    const double ratio = *other.best_seconds / *solo.best_seconds;
    const bool has_target = row.target > 0;
    table.set_label(row.name, "row", row.name);
    table.set_label(row.name, "yardstick", row.yardstick);
    table.set(row.name, "target", has_target ? fixed(row.target, 1) : "");
    table.set(row.name, solo.side,
              fixed(ratio, 2) + (has_target ? verdict(ratio >= row.target) : ""));
  }
}

/// Only no allocation at all prints as 0.
std::string describe(HeapUse use) {
  if (use.calls == 0) return "0";
  return fixed(use.calls, use.calls < 0.1 ? 5 : 2) + " (" + fixed(use.bytes, 0) + " B)";
}

void print_timed() {
  const auto cells = in_column_order(timed_cells());
  std::map<std::string, Table, std::greater<>> times;
  Table ratios;
  Table heap;
  for (const TimedCell& cell : cells) {
    const std::string& name = cell.row.name;
    if (cell.best_seconds) {
      Table& table = times[cell.row.table];
      table.set_label(name, "row", name);
      table.set_label(name, "one operation", cell.row.description);
      table.set(name, cell.side, fixed(*cell.best_seconds * 1e9, 1));
    }
    if (cell.heap_use) {
      heap.set_label(name, "row", name);
      heap.set(name, cell.side, describe(*cell.heap_use));
    }
  }
  for (const TimedCell& cell : cells) {
    if (is_solo(cell.side) && cell.best_seconds) add_ratio(ratios, cell);
  }
  for (const auto& [title, table] : times) table.print(title + ": ns per operation, best sample");
  ratios.print("How many times faster solo is than the yardstick");
  heap.print("Heap allocations (and bytes) per operation, after one round of warming up");
}

void print_weighed() {
  const auto cells = in_column_order(weighed_cells());
  Table table;
  for (const WeighedCell& cell : cells) {
    if (!cell.bytes) continue;
    table.set_label(cell.row.name, "object", cell.row.name);
    const double limit = is_solo(cell.side) ? cell.row.limit : 0;
    if (limit > 0) table.set(cell.row.name, "target", fixed(limit, 0));
    table.set(cell.row.name, cell.side,
              fixed(*cell.bytes, 0) + (limit > 0 ? verdict(*cell.bytes <= limit) : ""));
  }
  table.print("Bytes of heap held per object");
}

}  // namespace

void print_results() {
  print_timed();
  print_weighed();
}

}  // namespace bench
