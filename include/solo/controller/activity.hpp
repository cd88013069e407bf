#pragma once

#include <cstddef>

namespace solo {

/// How many root jobs a lane or a controller has.
struct Activity {
  bool operator==(const Activity&) const = default;
  /// Whether any job is running or queued.
  bool is_busy() const noexcept { return running != 0 || queued != 0; }

  /// Those that are `running`, to the end of their cleanup, and those that are `queued`. An
  /// accumulator's group counts as one job.
  std::size_t running = 0;
  std::size_t queued = 0;
};

}  // namespace solo
