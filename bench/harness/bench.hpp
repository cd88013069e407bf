// What a file of benchmarks needs: rows, the meter of a workload, and registration.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace bench {

/// One line of the results. Each side (solo, a peer, solo on another loop) fills one cell of it.
struct Row {
  std::string name;
  std::string description;
  int size = 1000;                 ///< operations in a round
  int rounds = 20;                 ///< rounds in a sample
  double target = 0;               ///< how many times faster than the yardstick solo aims to be
  std::string yardstick = "Asio";  ///< a side of this row
  std::string table = "Workloads";
  int budget = 0;  ///< the most instructions that an operation of solo's should take
};

/// What the operations of a round did. Each one adds 1 to both, and the meter checks that.
struct Tally {
  long bodies = 0;   ///< counted by the body
  long results = 0;  ///< counted by whoever receives its result
};
inline Tally tally;

[[noreturn]] void fail(const char* expectation);

/// Ends the program unless `holds`.
inline void require(bool holds, const char* expectation) {
  if (!holds) fail(expectation);
}

struct HeapUse {
  double calls = 0;
  double bytes = 0;
};

/// Measures one sample. A workload sets up, then does `size()` operations for each `next_round()`.
/// The first round warms up and is not measured.
class Meter {
 public:
  enum class Mode { time, heap };

  Meter(const Row& row, Mode mode) : row_(row), mode_(mode) {}

  int size() const { return row_.size; }

  /// Ends the round in progress, checks its tally, and begins the next if there is one.
  bool next_round();

  /// Leaves the round so far out of the time, though not out of the heap figures.
  void restart_clock();

  /// Per operation, once the workload has returned.
  double seconds() const;
  HeapUse heap_use() const;

 private:
  using Clock = std::chrono::steady_clock;

  double operations() const;

  const Row& row_;
  Mode mode_;
  int rounds_begun_ = 0;
  Clock::time_point started_;
  Clock::duration elapsed_{};
  HeapUse heap_use_;
};

/// Measures the heap that `count()` objects hold, allocator overhead included.
class Scale {
 public:
  int count() const { return 100'000; }

  /// Call these before making the objects, and while all of them are alive.
  void tare();
  void weigh();

  double bytes_each() const;

 private:
  std::size_t before_ = 0;
  std::size_t after_ = 0;
};

/// One line of the memory table.
struct Footprint {
  std::string name;
  double limit = 0;  ///< solo's target, in bytes
};

using Workload = std::function<void(Meter&)>;

void add(const Row& row, const std::string& side, Workload workload);
void add(const Footprint& footprint, const std::string& side, std::function<void(Scale&)> workload);

inline constexpr std::array feature_sizes{10, 1000, 1'000'000};

/// Adds a row `name@SIZE` to the table of features for each of `sizes`, as far as that of `row`.
void add_at_sizes(Row row, const std::string& side, const Workload& workload,
                  std::span<const int> sizes = feature_sizes);

/// A constant of this type runs a file's `add` calls before `main`.
struct Registration {
  explicit Registration(void (*add_all)()) { add_all(); }
};

}  // namespace bench
