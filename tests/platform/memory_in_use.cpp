#include "platform/memory_in_use.hpp"

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif
#ifdef _WIN32
#include <windows.h>
#endif

#include "support/sanitizer.hpp"

#if defined(_WIN32)

std::size_t memory_in_use() {
  std::size_t bytes = 0;
  for (_HEAPINFO entry{}; _heapwalk(&entry) == _HEAPOK;) {
    if (entry._useflag == _USEDENTRY) bytes += entry._size;
  }
  // Slabs come straight from the system, each as an allocation of its own.
  constexpr std::size_t slab_size = std::size_t{64} << 10U;
  MEMORY_BASIC_INFORMATION region{};
  for (const char* at = nullptr; ::VirtualQuery(at, &region, sizeof(region)) != 0;
       at += region.RegionSize) {
    const bool is_slab = region.State == MEM_COMMIT && region.Type == MEM_PRIVATE &&
                         region.AllocationBase == at && region.RegionSize == slab_size;
    if (is_slab) bytes += slab_size;
  }
  return bytes;
}

#elif defined(__APPLE__)

std::size_t memory_in_use() { return mstats().bytes_used; }

#elif defined(__EMSCRIPTEN__)

std::size_t memory_in_use() { return mallinfo().uordblks; }

#else

std::size_t memory_in_use() {
  if (const std::size_t bytes = support::sanitized_bytes()) return bytes;
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

#endif
