#pragma once

#include <cstddef>

#ifdef __ELF__
// Null unless the program runs under a sanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace support {

/// The bytes that are allocated now, or 0 if no sanitizer counts them.
inline std::size_t sanitized_bytes() {
#ifdef __ELF__
  if (&__sanitizer_get_current_allocated_bytes != nullptr) {
    return __sanitizer_get_current_allocated_bytes();
  }
#endif
  return 0;
}

/// Returns whether there is a sanitizer to make the call.
inline bool call_on_sanitizer_death([[maybe_unused]] void (*callback)()) {
#ifdef __ELF__
  if (&__sanitizer_set_death_callback != nullptr) {
    __sanitizer_set_death_callback(callback);
    return true;
  }
#endif
  return false;
}

}  // namespace support
