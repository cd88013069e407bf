#pragma once

// Each prints a table, and throws if the work that it timed was not done.
namespace bench {

void measure_row_change();
void measure_stall();

}  // namespace bench
