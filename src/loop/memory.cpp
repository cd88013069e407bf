// Each thread recycles blocks in lists of its own, and trades them in batches with slabs that all
// threads share. A slab goes back to the heap as soon as none of its blocks is out.

#include "solo/loop/detail/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <mutex>
#include <utility>

#include "platform/per_thread.hpp"
#include "platform/system.hpp"
#include "solo/loop/detail/list.hpp"
#include "solo/loop/detail/ref.hpp"

namespace solo::detail {

SOLO_DEFINE_PER_THREAD(FreeLists, free_lists);

namespace {

/// The most that a thread keeps in spare blocks of one size.
constexpr std::size_t spare_bytes = std::size_t{1} << 20U;
/// About how much it takes or gives back at a time.
constexpr std::size_t batch_bytes = std::size_t{8} << 10U;

/// The greatest alignment, up to a page's, that a type of this size can have.
constexpr std::size_t alignment_for(std::size_t size) noexcept {
  return std::clamp<std::size_t>(size & (~size + 1), block_step, 4096);
}

struct Depot;

/// It stands at the start of its memory, where any of its blocks can find it.
struct alignas(64) Slab : StackLink<Slab> {
  static Slab* make(Depot& depot, std::size_t block_size) {
    auto* const slab = ::new (allocate_slab()) Slab;
    slab->depot = &depot;
    slab->untouched = std::max(sizeof(Slab), alignment_for(block_size));
    return slab;
  }
  static Slab& of(void* block) noexcept {
    return *std::bit_cast<Slab*>(std::bit_cast<std::uintptr_t>(block) & ~(slab_alignment - 1));
  }
  bool has_block(std::size_t size) const noexcept {
    return returned != nullptr || untouched + size <= slab_size;
  }
  void* take(std::size_t size) noexcept {
    ++blocks_out;
    if (returned != nullptr) return std::exchange(returned, returned->next);
    return reinterpret_cast<std::byte*>(this) + std::exchange(untouched, untouched + size);
  }

  /// A block may be freed by another copy of solo, as a plugin may have, with depots of its own.
  Depot* depot = nullptr;
  FreeBlock* returned = nullptr;
  /// The offset of the first block that has never been out.
  std::size_t untouched = 0;
  std::size_t blocks_out = 0;
};

/// The slabs of one block size that have a block to give.
struct Depot {
  std::mutex mutex;
  Stack<Slab> slabs;
};

using Depots = std::array<Depot, block_sizes>;

/// They are on the heap for good, since blocks may outlive the statics, and the library itself.
Depots& depots() {
  static Depots& all = []() -> Depots& {
    Depots& made = *new Depots;
    // A child must not inherit a mutex from a thread that it does not have.
    constexpr auto lock = [] {
      for (Depot& depot : depots()) depot.mutex.lock();
    };
    constexpr auto unlock = [] {
      for (Depot& depot : depots()) depot.mutex.unlock();
    };
    around_forks(lock, unlock, unlock);
    return made;
  }();
  return all;
}

enum class Lists : std::uint8_t { unopened, open, closed };

constexpr std::size_t size_at(std::size_t index) noexcept { return (index + 1) * block_step; }

/// Gives up to `count` blocks of a list back to their slabs.
void give_back(FreeList& list, std::size_t count) noexcept {
  while (count != 0 && list.head != nullptr) {
    Depot& depot = *Slab::of(list.head).depot;
    const std::lock_guard lock(depot.mutex);
    for (; count != 0 && list.head != nullptr; --count) {
      Slab& slab = Slab::of(list.head);
      if (slab.depot != &depot) break;
      FreeBlock* const block = std::exchange(list.head, list.head->next);
      ++list.room;
      block->next = std::exchange(slab.returned, block);
      if (--slab.blocks_out == 0) {
        slab.unstack();
        free_slab(&slab);
      } else if (!slab.is_stacked()) {
        depot.slabs.push(slab);
      }
    }
  }
}

/// Empties the lists for good.
void close_lists() {
  per_thread<Lists>() = Lists::closed;
  for (std::size_t index = 0; index < block_sizes; ++index) {
    FreeList& list = free_lists()[index];
    give_back(list, spare_bytes);
    list.room = 0;
  }
}

/// Gives the lists their room.
void open_lists() noexcept {
  if (per_thread<Lists>() != Lists::unopened) return;
  per_thread<Lists>() = Lists::open;
  for (std::size_t index = 0; index < block_sizes; ++index) {
    free_lists()[index].room = spare_bytes / size_at(index);
  }
  at_thread_end<close_lists>();
}

/// On a 32-bit system, plain `new` aligns to less than a block's step.
constexpr bool is_plain_new_enough(std::size_t alignment) noexcept {
  return alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;
}

}  // namespace

void* allocate_on_heap(std::size_t size) {
  const std::size_t alignment = alignment_for(size);
  return is_plain_new_enough(alignment) ? ::operator new(size)
                                        : ::operator new(size, std::align_val_t{alignment});
}

void deallocate_on_heap(void* block, std::size_t size) noexcept {
  const std::size_t alignment = alignment_for(size);
  // Not `?:`, of which Clang 19 makes both calls.
  if (is_plain_new_enough(alignment)) return ::operator delete(block);
  ::operator delete(block, std::align_val_t{alignment});
}

SOLO_NOINLINE void* refill_and_allocate(std::size_t index) {
  const std::size_t size = size_at(index);
  if (is_sanitized()) return allocate_on_heap(size);
  open_lists();
  Depot& depot = depots()[index];
  std::unique_lock lock(depot.mutex);
  if (depot.slabs.empty()) {
    lock.unlock();
    Slab* const fresh = Slab::make(depot, size);
    lock.lock();
    depot.slabs.push(*fresh);
  }
  Slab& slab = *depot.slabs.newest();
  void* const first = slab.take(size);
  FreeList& list = free_lists()[index];
  FreeBlock** tail = &list.head;
  for (std::size_t left = std::min(batch_bytes / size, list.room);
       left != 0 && slab.has_block(size); --left) {
    *tail = ::new (slab.take(size)) FreeBlock{nullptr};
    tail = &(*tail)->next;
    --list.room;
  }
  if (!slab.has_block(size)) slab.unstack();
  return first;
}

SOLO_NOINLINE void make_room_and_deallocate(void* block, std::size_t index) noexcept {
  if (is_sanitized()) return deallocate_on_heap(block, size_at(index));
  open_lists();
  FreeList& list = free_lists()[index];
  const bool is_full = list.room == 0;
  --list.room;
  list.head = ::new (block) FreeBlock{list.head};
  if (is_full) give_back(list, batch_bytes / size_at(index));
}

SOLO_NOINLINE void Counted::destroy() noexcept { delete this; }

void SharedCounted::destroy() const noexcept { delete this; }

}  // namespace solo::detail
