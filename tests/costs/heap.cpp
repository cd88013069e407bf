#include "heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <utility>

#include "solo/loop/detail/memory.hpp"
#include "support/sanitizer.hpp"

namespace heap {
namespace {

constexpr int unlimited = -1;
int requests_left = unlimited;

void* try_allocate(std::size_t size, std::align_val_t alignment = {}) noexcept {
  if (requests_left == 0) return nullptr;
  if (requests_left > 0) --requests_left;
  const std::size_t step = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  return memalign(step, size);
}

void* allocate(std::size_t size, std::align_val_t alignment = {}) {
  void* const block = try_allocate(size, alignment);
  return block != nullptr ? block : throw std::bad_alloc();
}

}  // namespace

std::size_t live_bytes() {
  if (const std::size_t bytes = support::sanitized_bytes()) return bytes;
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

struct Shortage::Hoarded {
  Hoarded* next;
  std::size_t size;
};

Shortage::Shortage(int allowed) {
  using solo::detail::block_step;
  requests_left = 0;
  for (std::size_t size = block_step; size <= solo::detail::largest_block; size += block_step) {
    try {
      for (;;) hoard_ = ::new (solo::detail::allocate(size)) Hoarded{hoard_, size};
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
  requests_left = allowed;
}

Shortage::~Shortage() {
  requests_left = unlimited;
  while (hoard_ != nullptr) {
    Hoarded* const block = std::exchange(hoard_, hoard_->next);
    solo::detail::deallocate(block, block->size);
  }
}

}  // namespace heap

// Where solo's slabs come from.
extern "C" int posix_memalign(void** block, std::size_t step, std::size_t size) noexcept {
  *block = heap::try_allocate(size, std::align_val_t{step});
  return *block != nullptr ? 0 : ENOMEM;
}

// The address sanitizer replaces every form, so none of these can be left to forward to another.
using std::align_val_t;
using std::size_t;
void* operator new(size_t size) { return heap::allocate(size); }
void* operator new(size_t size, align_val_t step) { return heap::allocate(size, step); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return heap::try_allocate(size);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }
void operator delete(void* block, align_val_t /*step*/) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/, align_val_t /*step*/) noexcept {
  std::free(block);
}
