#include <cstdio>
#include <cstdlib>

#include "harness/bench.hpp"
#include "harness/heap.hpp"

namespace bench {

void fail(const char* expectation) {
  std::fprintf(stderr, "\nsolo-bench: this does not hold: %s\n", expectation);
  std::_Exit(EXIT_FAILURE);
}

// The script `instructions` has callgrind look for the calls of these two by name.
bool Meter::next_round() {
  if (rounds_begun_ > 1) elapsed_ += Clock::now() - started_;
  if (rounds_begun_ > 0 && (tally.bodies != size() || tally.results != size())) {
    std::fprintf(stderr, "\n%s: %ld bodies and %ld results in a round of %d", row_.name.c_str(),
                 tally.bodies, tally.results, size());
    fail("each operation runs once and delivers its result");
  }
  tally = {};
  const bool is_over = rounds_begun_++ > row_.rounds;
  if (mode_ == Mode::heap && rounds_begun_ == 2) start_counting_heap();
  if (mode_ == Mode::heap && is_over) heap_use_ = stop_counting_heap();
  started_ = Clock::now();
  return !is_over;
}

void Meter::restart_clock() { started_ = Clock::now(); }

double Meter::operations() const {
  require(rounds_begun_ == row_.rounds + 2, "a workload goes on until next_round() is false");
  return static_cast<double>(row_.size) * row_.rounds;
}

double Meter::seconds() const {
  return std::chrono::duration<double>(elapsed_).count() / operations();
}

HeapUse Meter::heap_use() const {
  return {heap_use_.calls / operations(), heap_use_.bytes / operations()};
}

}  // namespace bench
