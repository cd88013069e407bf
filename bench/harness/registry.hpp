// Everything that was added, with its results once it has run.
#pragma once

#include <optional>
#include <vector>

#include "harness/bench.hpp"

namespace bench {

struct TimedCell {
  Row row;
  std::string side;
  Workload workload;
  std::optional<double> best_seconds = {};
  std::optional<HeapUse> heap_use = {};
};

struct WeighedCell {
  Footprint row;
  std::string side;
  std::function<void(Scale&)> workload;
  std::optional<double> bytes = {};
};

inline bool is_solo(const std::string& side) { return side.starts_with("solo"); }

std::vector<TimedCell>& timed_cells();
std::vector<WeighedCell>& weighed_cells();

/// Prints the cells that have results as Markdown tables.
void print_results();

}  // namespace bench
