#include "platform/system.hpp"

#include <cstdlib>
#include <new>

#ifdef _WIN32
#include "platform/windows.hpp"
#else
#include <pthread.h>
#endif

namespace solo::detail {

#ifdef _WIN32

void* allocate_slab() {
  void* const slab = ::VirtualAlloc(nullptr, slab_size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (slab == nullptr) throw std::bad_alloc();
  return slab;
}

void free_slab(void* slab) noexcept { ::VirtualFree(slab, 0, MEM_RELEASE); }

void around_forks(void (* /*before*/)(), void (* /*in_parent*/)(),
                  void (* /*in_child*/)()) noexcept {}

#else

// Aligned `new` may round the size up, which leaves a slab's worth of gap after each.
void* allocate_slab() {
  void* slab = nullptr;
  if (::posix_memalign(&slab, slab_alignment, slab_size) != 0) throw std::bad_alloc();
  return slab;
}

void free_slab(void* slab) noexcept { std::free(slab); }

void around_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  ::pthread_atfork(before, in_parent, in_child);
}

#endif

}  // namespace solo::detail
