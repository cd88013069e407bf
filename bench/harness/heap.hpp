// Counts what the process asks of malloc, through whatever operator or library.
#pragma once

#include "harness/bench.hpp"

namespace bench {

void start_counting_heap();
HeapUse stop_counting_heap();

}  // namespace bench
