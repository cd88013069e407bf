// Measures how many runs a second the explorer makes of a scenario with five jobs.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <solo/testing.hpp>

namespace {

using namespace std::chrono_literals;
using namespace solo::testing;

struct Progress {
  int busy = 0;
  int done = 0;
};

class Worker : public solo::Controller<Progress> {
 public:
  explicit Worker(solo::Init init) : Controller(init, {}) {}

  /// A job with two operations, two writes and a cleanup.
  void work(int item) {
    const auto body = [this](Context<> ctx) -> solo::Task<> {
      ++handles;
      ctx.on_dispose([this] { --handles; });
      ctx.update([](Progress& progress) { ++progress.busy; });
      co_await operation("read", 10ms);
      co_await operation("write", 10ms);
      ctx.update([](Progress& progress) { ++progress.done; });
    };
    places_.enqueue({.key = item}, body).ignore_failure();
  }

  int handles = 0;

 private:
  solo::Lane<Progress> places_ = pool("places", 2);
};

void five_jobs(TestLoop& loop) {
  const auto worker = solo::make<Worker>(loop);
  invariant(worker, "no more are done than begun",
            [](const Progress& progress) { return progress.done <= progress.busy; });
  for (int item = 0; item < 5; ++item) worker->work(item);
  loop.run();
  require(worker->handles == 0, "every handle is closed");
}

bool measure(const char* name, const ExploreOptions& options) {
  constexpr int passes = 7;
  std::chrono::duration<double> best = 1h;
  Report report;
  for (int pass = 0; pass < passes && report.ok(); ++pass) {
    const auto start = std::chrono::steady_clock::now();
    report = explore(five_jobs, options);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  if (!report.ok()) {
    std::cerr << report;
    return false;
  }
  std::printf("| %s | %zu | %.0f |\n", name, report.runs,
              static_cast<double>(report.runs) / best.count());
  return true;
}

}  // namespace

int main() {
  std::puts("| Explorer's options | Runs | Runs a second |\n|---|--:|--:|");
  const bool ok =
      measure("default", {}) && measure("also `close`, `failures` and `latencies`",
                                        {.close = true, .failures = true, .latencies = true});
  return ok ? 0 : 1;
}
