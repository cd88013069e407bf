// Each thread recycles blocks in lists of its own, and trades them in batches with slabs that all
// threads share. A slab goes back to the heap as soon as none of its blocks is out.

#include "solo/loop/detail/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "solo/loop/detail/list.hpp"
#include "solo/loop/detail/ref.hpp"

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

#ifdef __ELF__
// Weak, so that a sanitized program is recognised even if this library was built without.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
#endif

namespace solo::detail {

SOLO_DEFINE_PER_THREAD(FreeLists, free_lists);

namespace {

/// The most that a thread keeps in spare blocks of one size.
constexpr std::size_t spare_bytes = std::size_t{1} << 20U;
/// About how much it takes or gives back at a time.
constexpr std::size_t batch_bytes = std::size_t{8} << 10U;
constexpr std::size_t slab_alignment = std::size_t{32} << 10U;
/// This leaves room for the heap's header, so that slabs can lie end to end.
constexpr std::size_t slab_size = slab_alignment - 16;

/// The greatest alignment, up to a page's, that a type of this size can have.
constexpr std::size_t alignment_for(std::size_t size) noexcept {
  return std::clamp<std::size_t>(size & (~size + 1), block_step, 4096);
}

/// It stands at the start of its memory, where any of its blocks can find it.
struct alignas(64) Slab : StackLink<Slab> {
  /// Aligned `new` may round the size up, which leaves a slab's worth of gap after each.
  static Slab* make(std::size_t block_size) {
    void* memory = nullptr;
    if (::posix_memalign(&memory, slab_alignment, slab_size) != 0) throw std::bad_alloc();
    auto* const slab = ::new (memory) Slab;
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

/// Never destroyed, since blocks may outlive the statics.
union Depots {
  constexpr Depots() : of_size() {}
  ~Depots() {}  // NOLINT(modernize-use-equals-default)
  std::array<Depot, block_sizes> of_size;
};
constinit Depots depots;

enum class Lists : std::uint8_t { unopened, open, closed };
constinit thread_local Lists lists = Lists::unopened;

constexpr std::size_t size_at(std::size_t index) noexcept { return (index + 1) * block_step; }

bool is_sanitized() noexcept {
#ifdef __ELF__
  return &__asan_init != nullptr || &__tsan_init != nullptr;
#else
  return false;
#endif
}

/// Gives up to `count` blocks of a list back to their slabs.
void give_back(std::size_t index, FreeList& list, std::size_t count) noexcept {
  Depot& depot = depots.of_size[index];
  const std::lock_guard lock(depot.mutex);
  for (; count != 0 && list.head != nullptr; --count) {
    FreeBlock* const block = std::exchange(list.head, list.head->next);
    ++list.room;
    Slab& slab = Slab::of(block);
    block->next = std::exchange(slab.returned, block);
    if (--slab.blocks_out == 0) {
      slab.unstack();
      std::free(&slab);
    } else if (!slab.is_stacked()) {
      depot.slabs.push(slab);
    }
  }
}

/// A child must not inherit a mutex from a thread that it does not have.
void hold_depots_across_forks() noexcept {
#if __has_include(<pthread.h>)
  constexpr auto lock = [] {
    for (Depot& depot : depots.of_size) depot.mutex.lock();
  };
  constexpr auto unlock = [] {
    for (Depot& depot : depots.of_size) depot.mutex.unlock();
  };
  ::pthread_atfork(lock, unlock, unlock);
#endif
}

/// Gives the lists their room, and empties them for good when the thread ends.
struct ListKeeper : Pinned {
  ListKeeper() noexcept {
    static std::once_flag once;
    std::call_once(once, hold_depots_across_forks);
    lists = Lists::open;
    for (std::size_t index = 0; index < block_sizes; ++index) {
      free_lists()[index].room = spare_bytes / size_at(index);
    }
  }
  ~ListKeeper() {
    lists = Lists::closed;
    for (std::size_t index = 0; index < block_sizes; ++index) {
      if (free_lists()[index].head != nullptr) give_back(index, free_lists()[index], spare_bytes);
      free_lists()[index].room = 0;
    }
  }
};

void open_lists() noexcept {
  if (lists == Lists::unopened) thread_local const ListKeeper keeper;
}

}  // namespace

void* allocate_on_heap(std::size_t size) {
  const std::size_t alignment = alignment_for(size);
  return alignment == block_step ? ::operator new(size)
                                 : ::operator new(size, std::align_val_t{alignment});
}

void deallocate_on_heap(void* block, std::size_t size) noexcept {
  const std::size_t alignment = alignment_for(size);
  // Not `?:`, of which Clang 19 makes both calls.
  if (alignment == block_step) return ::operator delete(block);
  ::operator delete(block, std::align_val_t{alignment});
}

SOLO_NOINLINE void* refill_and_allocate(std::size_t index) {
  const std::size_t size = size_at(index);
  if (is_sanitized()) return allocate_on_heap(size);
  open_lists();
  Depot& depot = depots.of_size[index];
  std::unique_lock lock(depot.mutex);
  if (depot.slabs.empty()) {
    lock.unlock();
    Slab* const fresh = Slab::make(size);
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
  if (is_full) give_back(index, list, batch_bytes / size_at(index));
}

SOLO_NOINLINE void Counted::destroy() noexcept { delete this; }

void SharedCounted::destroy() const noexcept { delete this; }

}  // namespace solo::detail
