#include "solo/loop/detail/memory.hpp"

#include <cstdint>
#include <utility>

#include "solo/loop/detail/ref.hpp"

#ifdef __ELF__
// Weak, so that a sanitized program is recognised even if this library was built without.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
#endif

namespace solo::detail {

constinit thread_local std::array<FreeList, largest_block / block_step> free_lists{};

namespace {

/// The most that a thread keeps in spare blocks of one size.
constexpr std::size_t spare_bytes = std::size_t{1} << 20U;

constinit thread_local bool lists_opened = false;

bool is_sanitized() noexcept {
#ifdef __ELF__
  return &__asan_init != nullptr || &__tsan_init != nullptr;
#else
  return false;
#endif
}

/// Gives the lists their room, and empties them for good when the thread ends.
struct ListKeeper : Pinned {
  ListKeeper() noexcept {
    std::size_t size = 0;
    for (FreeList& list : free_lists) {
      size += block_step;
      list.room = spare_bytes / size;
    }
  }
  ~ListKeeper() {
    for (FreeList& list : free_lists) {
      list.room = 0;
      while (list.head != nullptr) ::operator delete(std::exchange(list.head, list.head->next));
    }
  }
};

}  // namespace

void release_block(void* block, FreeList& list) noexcept {
  if (std::exchange(lists_opened, true) || is_sanitized()) return ::operator delete(block);
  thread_local const ListKeeper keeper;
  --list.room;
  list.head = ::new (block) FreeBlock{nullptr};
}

void Counted::destroy() noexcept { delete this; }

void SharedCounted::destroy() const noexcept { delete this; }

}  // namespace solo::detail
