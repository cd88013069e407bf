#include "harness/registry.hpp"

#include <algorithm>
#include <utility>

namespace bench {

std::vector<TimedCell>& timed_cells() {
  static std::vector<TimedCell> cells;
  return cells;
}

std::vector<WeighedCell>& weighed_cells() {
  static std::vector<WeighedCell> cells;
  return cells;
}

void add(const Row& row, const std::string& side, Workload workload) {
  timed_cells().push_back({row, side, std::move(workload)});
}

void add(const Footprint& footprint, const std::string& side,
         std::function<void(Scale&)> workload) {
  weighed_cells().push_back({footprint, side, std::move(workload)});
}

void add_at_sizes(Row row, const std::string& side, const Workload& workload,
                  std::span<const int> sizes) {
  const std::string name = row.name;
  row.table = "Features";
  const int largest = row.size;
  for (const int size : sizes) {
    if (size > largest) break;
    row.name = name + '@' + std::to_string(size);
    row.size = size;
    row.rounds = std::max(1, std::min(20'000, largest) / size);
    add(row, side, workload);
  }
}

}  // namespace bench
