#include "platform/per_thread.hpp"

#if defined(__MINGW32__) && !defined(__clang__)

#include <bits/gthr.h>

#include <cstdlib>
#include <exception>
#include <utility>

#include "platform/windows.hpp"

namespace solo::detail {
namespace {

/// It stands before the memory that a slot points at.
struct alignas(std::max_align_t) Filling {
  Filling* older;
  DWORD index;
};

struct Closer {
  Closer* older;
  void (*close)();
};

/// What one thread has to clear up.
struct Estate {
  Closer* closers = nullptr;
  Filling* fillings = nullptr;
};

/// As with a `thread_local`, there is nobody to tell of a failure.
void* allocate_or_terminate(std::size_t size) noexcept {
  void* const memory = std::malloc(size);
  if (memory == nullptr) std::terminate();
  return memory;
}

void settle(void* ended);

/// Such a key's destructor runs while the thread is still whole, and again if another has set it.
__gthread_key_t estate_key() noexcept {
  static const __gthread_key_t key = [] {
    // Threads call `settle` for as long as the process lives, so a DLL has to stay.
    HMODULE module = nullptr;
    ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                         reinterpret_cast<LPCWSTR>(&settle), &module);
    __gthread_key_t made{};
    if (__gthread_key_create(&made, settle) != 0) std::terminate();
    return made;
  }();
  return key;
}

Estate& estate() noexcept {
  void* mine = __gthread_getspecific(estate_key());
  if (mine == nullptr) {
    mine = ::new (allocate_or_terminate(sizeof(Estate))) Estate;
    if (__gthread_setspecific(estate_key(), mine) != 0) std::terminate();
  }
  return *static_cast<Estate*>(mine);
}

void settle(void* ended) {
  // winpthreads calls again for the null that is set below.
  if (ended == nullptr) return;
  Estate& mine = *static_cast<Estate*>(ended);
  // The key has been cleared, and a closer may add to the estate.
  __gthread_setspecific(estate_key(), ended);
  while (mine.closers != nullptr) {
    Closer* const closer = std::exchange(mine.closers, mine.closers->older);
    closer->close();
    std::free(closer);
  }
  while (mine.fillings != nullptr) {
    ::TlsSetValue(mine.fillings->index, nullptr);
    std::free(std::exchange(mine.fillings, mine.fillings->older));
  }
  __gthread_setspecific(estate_key(), nullptr);
  std::free(ended);
}

}  // namespace

ThreadSlot::ThreadSlot() noexcept : index_(::TlsAlloc()) {
  if (index_ == TLS_OUT_OF_INDEXES) std::terminate();
}

void* ThreadSlot::get() const noexcept {
  // TlsGetValue clears the error, which the program may be about to read.
  const DWORD error = ::GetLastError();
  void* const value = ::TlsGetValue(index_);
  ::SetLastError(error);
  return value;
}

void* ThreadSlot::fill(std::size_t size) const noexcept {
  Estate& mine = estate();
  mine.fillings =
      ::new (allocate_or_terminate(sizeof(Filling) + size)) Filling{mine.fillings, index_};
  if (::TlsSetValue(index_, mine.fillings + 1) == 0) std::terminate();
  return mine.fillings + 1;
}

void add_thread_closer(void (*close)()) noexcept {
  Estate& mine = estate();
  mine.closers = ::new (allocate_or_terminate(sizeof(Closer))) Closer{mine.closers, close};
}

}  // namespace solo::detail

#endif
