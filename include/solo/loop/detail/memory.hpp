#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <vector>

#include "solo/export.hpp"
#include "solo/loop/detail/link_check.hpp"
#include "solo/loop/detail/platform.hpp"

namespace solo::detail {

inline constexpr std::size_t block_step = 16;
inline constexpr std::size_t largest_block = 1024;
inline constexpr std::size_t block_sizes = largest_block / block_step;

struct FreeBlock {
  FreeBlock* next;
};

/// The spare blocks of one size on one thread, and how many more it may keep.
struct FreeList {
  FreeBlock* head = nullptr;
  std::size_t room = 0;
};

using FreeLists = std::array<FreeList, block_sizes>;
SOLO_DECLARE_PER_THREAD(FreeLists, free_lists);

/// For a list that is empty, and for one that is full.
SOLO_API void* refill_and_allocate(std::size_t index);
SOLO_API void make_room_and_deallocate(void* block, std::size_t index) noexcept;
/// For what the lists do not serve.
SOLO_API void* allocate_on_heap(std::size_t size);
SOLO_API void deallocate_on_heap(void* block, std::size_t size) noexcept;

/// Memory for jobs, frames and other small short-lived objects, recycled by size on each thread.
/// A block may be freed on any thread. Nothing is recycled under a sanitizer.
///
/// A coroutine tells only the size of its frame, so a block is aligned for any type of its size.
[[nodiscard]] SOLO_INLINE void* allocate(std::size_t size) {
  if (size > largest_block) return allocate_on_heap(size);
  const std::size_t index = (size - 1) / block_step;
  FreeList& list = free_lists()[index];
  FreeBlock* block = list.head;
  if (block == nullptr) return refill_and_allocate(index);
  list.head = block->next;
  ++list.room;
  return block;
}

SOLO_INLINE void deallocate(void* block, std::size_t size) noexcept {
  if (size > largest_block) return deallocate_on_heap(block, size);
  const std::size_t index = (size - 1) / block_step;
  FreeList& list = free_lists()[index];
  if (list.room == 0) return make_room_and_deallocate(block, index);
  --list.room;
  list.head = ::new (block) FreeBlock{list.head};
}

/// A base that makes `new` and `delete` use the recycled blocks.
struct Pooled {
  // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): the sized delete is its match.
  SOLO_INLINE static void* operator new(std::size_t size) { return allocate(size); }
  SOLO_INLINE static void operator delete(void* block, std::size_t size) noexcept {
    deallocate(block, size);
  }
  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class U>
  PoolAllocator(const PoolAllocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    if (!is_pooled(count)) return std::allocator<T>().allocate(count);
    return static_cast<T*>(detail::allocate(count * sizeof(T)));
  }
  void deallocate(T* block, std::size_t count) noexcept {
    if (!is_pooled(count)) return std::allocator<T>().deallocate(block, count);
    detail::deallocate(static_cast<void*>(block), count * sizeof(T));
  }
  static bool is_pooled(std::size_t count) noexcept { return count <= largest_block / sizeof(T); }
  friend bool operator==(PoolAllocator, PoolAllocator) = default;
};

template <class T>
using Vector = std::vector<T, PoolAllocator<T>>;

}  // namespace solo::detail
