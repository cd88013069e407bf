#pragma once

#include <cstddef>

// What solo asks of the operating system.

#ifdef __ELF__
// Weak, so that a sanitized program is recognised even if this library was built without.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
#endif

namespace solo::detail {

#ifdef _WIN32
/// Windows hands out address space in steps of this size. Its heap would pad each slab to twice.
inline constexpr std::size_t slab_alignment = std::size_t{64} << 10U;
inline constexpr std::size_t slab_size = slab_alignment;
#else
inline constexpr std::size_t slab_alignment = std::size_t{32} << 10U;
/// This leaves room for the heap's header, so that slabs can lie end to end.
inline constexpr std::size_t slab_size = slab_alignment - 16;
#endif

/// Memory of that size and alignment. It throws `std::bad_alloc`.
void* allocate_slab();
void free_slab(void* slab) noexcept;

/// Whether a sanitizer watches the heap.
inline bool is_sanitized() noexcept {
#if defined(__ELF__)
  return &__asan_init != nullptr || &__tsan_init != nullptr;
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return true;
#elif defined(__has_feature)
  return __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
  return false;
#endif
}

/// Any of the three may be null. It does nothing on a system that cannot fork.
void around_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

}  // namespace solo::detail
