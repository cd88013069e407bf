#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

// State of one thread that must be cleared up as the thread ends.
//
// GCC for Windows emulates `thread_local`, and frees that storage before it runs any destructor. So
// no `thread_local` of solo's has a destructor, and what `at_thread_end` uses is `per_thread`.

namespace solo::detail {

#if defined(__MINGW32__) && !defined(__clang__)

/// A pointer for each thread, at first null.
class ThreadSlot {
 public:
  ThreadSlot() noexcept;
  void* get() const noexcept;
  /// Points it at new memory, which lasts until the thread's closers have run.
  void* fill(std::size_t size) const noexcept;

 private:
  unsigned long index_;
};

void add_thread_closer(void (*close)()) noexcept;

template <class T>
T& per_thread() noexcept {
  static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(std::max_align_t));
  static const ThreadSlot slot;
  void* const mine = slot.get();
  return mine != nullptr ? *static_cast<T*>(mine) : *::new (slot.fill(sizeof(T))) T{};
}

template <void (*Close)()>
void at_thread_end() noexcept {
  add_thread_closer(Close);
}

#else

/// The calling thread's only `T`.
template <class T>
T& per_thread() noexcept {
  static_assert(std::is_trivially_destructible_v<T>);
  static constinit thread_local T mine{};
  return mine;
}

/// Has the calling thread run `Close` as it ends, the latest first. Asking again after it has
/// run may do nothing.
template <void (*Close)()>
void at_thread_end() noexcept {
  struct Closer {
    ~Closer() { Close(); }
  };
  thread_local const Closer closer;
}

#endif

}  // namespace solo::detail

/// Defines what `SOLO_DECLARE_PER_THREAD` declares.
#ifdef _WIN32
#define SOLO_DEFINE_PER_THREAD(Type, name)             \
  Type& name() noexcept { return per_thread<Type>(); } \
  static_assert(true)
#else
#define SOLO_DEFINE_PER_THREAD(Type, name) \
  constinit thread_local Type name##_variable {}
#endif
