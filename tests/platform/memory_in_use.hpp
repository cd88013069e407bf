#pragma once

#include <cstddef>

/// The bytes that the whole process has from the heap, with solo's slabs. Call it while no other
/// thread runs.
std::size_t memory_in_use();
