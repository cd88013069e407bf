// Puts the samples of every cell in order and has Google Benchmark run those that are asked for.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iostream>
#include <tuple>

#include "harness/registry.hpp"

namespace bench {

/// Not inlined, so that a profiler can collect this function alone.
[[gnu::noinline]] void run_workload(const TimedCell& cell, Meter& meter) {
  cell.workload(meter);
  benchmark::ClobberMemory();
}

namespace {

constexpr int default_passes = 30;
constexpr int passes_per_long_sample = 10;  // a row of a million operations runs in fewer passes

constexpr int passes_per_feature_sample = 3;  // and so does one that has no target

void print_usage() {
  std::cout << "usage: solo-bench [PASSES] [--benchmark_filter=REGEX] [--benchmark_list_tests]\n"
               "       solo-bench ROW SIDE ROUNDS\n"
               "       solo-bench --cells\n"
               "The first form prints the tables; REGEX chooses among names like W1/solo/time.\n"
               "The second runs one cell once, for a profiler.\n"
               "The third lists each cell's row, side, operations in a round and budget.\n";
}

int positive_number(const char* text) {
  int number = 0;
  const char* end = text + std::strlen(text);
  require(std::from_chars(text, end, number).ptr == end && number > 0 && number <= 1'000'000'000,
          "PASSES and ROUNDS are whole numbers from 1 to a billion");
  return number;
}

/// Every sample starts from the same clean heap. In a shared one, the blocks that one side leaves
/// scattered can double the time of the next.
template <class Result>
Result in_new_process(const std::string& name, const std::function<Result()>& sample) {
  void* shared =
      mmap(nullptr, sizeof(Result), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED, "there is memory to share with a new process");
  const pid_t child = fork();
  if (child == 0) {
    new (shared) Result(sample());
    _exit(0);
  }
  int status = 0;
  require(child > 0 && waitpid(child, &status, 0) == child && status == 0,
          ("the sample of " + name + " succeeds").c_str());
  const Result result = *static_cast<Result*>(shared);
  munmap(shared, sizeof(Result));
  return result;
}

template <class Cell>
std::string name_of(const Cell& cell) {
  return cell.row.name + '/' + cell.side;
}

Meter measure(const TimedCell& cell, Meter::Mode mode) {
  Meter meter(cell.row, mode);
  run_workload(cell, meter);
  return meter;
}

void take_time(TimedCell& cell, benchmark::State& state) {
  const auto seconds = in_new_process<double>(
      name_of(cell), [&] { return measure(cell, Meter::Mode::time).seconds(); });
  cell.best_seconds = std::min(seconds, cell.best_seconds.value_or(seconds));
  state.SetIterationTime(seconds);
}

void count_heap(TimedCell& cell, benchmark::State& state) {
  cell.heap_use = in_new_process<HeapUse>(
      name_of(cell), [&] { return measure(cell, Meter::Mode::heap).heap_use(); });
  state.counters["allocations"] = cell.heap_use->calls;
  state.counters["bytes"] = cell.heap_use->bytes;
}

void weigh(WeighedCell& cell, benchmark::State& state) {
  cell.bytes = in_new_process<double>(name_of(cell), [&] {
    Scale scale;
    cell.workload(scale);
    return scale.bytes_each();
  });
  state.counters["bytes"] = *cell.bytes;
}

template <class Cell>
void schedule(Cell& cell, const char* kind, void (*sample)(Cell&, benchmark::State&)) {
  const std::string name = name_of(cell) + '/' + kind;
  const auto run = [&cell, sample](benchmark::State& state) {
    while (state.KeepRunning()) sample(cell, state);
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime();
}

/// Each pass takes one sample of each cell, with the sides of a row next to each other, so that a
/// busy spell of the machine hits them alike.
void schedule_all(int passes) {
  std::ranges::sort(timed_cells(), {},
                    [](const TimedCell& cell) { return std::tie(cell.row.name, cell.side); });
  for (WeighedCell& cell : weighed_cells()) schedule(cell, "held", weigh);
  for (TimedCell& cell : timed_cells()) {
    if (cell.row.target > 0) schedule(cell, "heap", count_heap);
  }
  for (int pass = 0; pass < passes; ++pass) {
    for (TimedCell& cell : timed_cells()) {
      const int stride = (cell.row.size >= 1'000'000 ? passes_per_long_sample : 1) *
                         (cell.row.target > 0 ? 1 : passes_per_feature_sample);
      if (pass % stride == 0) schedule(cell, "time", take_time);
    }
  }
}

/// Runs in this process, where a profiler sees it.
void run_one(const std::string& row, const std::string& side, int rounds) {
  const auto cell = std::ranges::find_if(timed_cells(), [&](const TimedCell& candidate) {
    return candidate.row.name == row && candidate.side == side;
  });
  require(cell != timed_cells().end(), "ROW and SIDE name a cell; see --benchmark_list_tests");
  cell->row.rounds = rounds;
  cell->best_seconds = measure(*cell, Meter::Mode::time).seconds();
}

void print_cells() {
  for (const TimedCell& cell : timed_cells()) {
    std::cout << cell.row.name << '\t' << cell.side << '\t' << cell.row.size << '\t'
              << (is_solo(cell.side) ? cell.row.budget : 0) << '\n';
  }
}

/// Describes the machine and leaves the samples to the tables.
class MachineReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    std::cout << "Compiler " << SOLO_BENCH_COMPILER << "; " << context.cpu_info.num_cpus
              << " cores at " << static_cast<int>(context.cpu_info.cycles_per_second / 1e6)
              << " MHz; load " << context.cpu_info.load_avg.at(0) << std::endl;
    return true;
  }

  void ReportRuns(const std::vector<Run>&) override {}
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  // The heap keeps its pages, so that no side pays for page faults in a measured round.
  mallopt(M_TRIM_THRESHOLD, 2'000'000'000);
  mallopt(M_MMAP_MAX, 0);

  benchmark::Initialize(&argc, argv, bench::print_usage);
  if (argc == 2 && std::strcmp(argv[1], "--cells") == 0) {
    bench::print_cells();
  } else if (argc == 4) {
    bench::run_one(argv[1], argv[2], bench::positive_number(argv[3]));
  } else if (argc <= 2) {
    bench::schedule_all(argc == 2 ? bench::positive_number(argv[1]) : bench::default_passes);
    bench::MachineReporter reporter;
    if (benchmark::RunSpecifiedBenchmarks(&reporter) == 0) return 2;
  } else {
    bench::print_usage();
    return 2;
  }
  bench::print_results();
}
