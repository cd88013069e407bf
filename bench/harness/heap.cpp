// Replacing operator new would miss Asio's frames, Qt and exceptions, so this stands in front of
// glibc's allocator instead. While nothing is counted it costs one test of a flag.
#include "harness/heap.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace bench {
namespace {

std::atomic<bool> counting;
std::atomic<std::size_t> calls;
std::atomic<std::size_t> bytes;

void count(std::size_t size) {
  if (!counting.load(std::memory_order_relaxed)) return;
  ++calls;
  bytes += size;
}

std::size_t heap_in_use() {
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

}  // namespace

void start_counting_heap() {
  calls = 0;
  bytes = 0;
  counting = true;
}

HeapUse stop_counting_heap() {
  counting = false;
  return {static_cast<double>(calls), static_cast<double>(bytes)};
}

void Scale::tare() { before_ = heap_in_use(); }

void Scale::weigh() { after_ = heap_in_use(); }

double Scale::bytes_each() const {
  require(before_ != 0 && after_ >= before_, "a footprint calls tare(), then weigh()");
  return static_cast<double>(after_ - before_) / count();
}

}  // namespace bench

extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  bench::count(size);
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  bench::count(count * size);
  return __libc_calloc(count, size);
}

void* realloc(void* block, std::size_t size) noexcept {
  bench::count(size);
  return __libc_realloc(block, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  bench::count(size);
  return __libc_memalign(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}

}  // extern "C"
