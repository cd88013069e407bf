#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

#include "solo/export.hpp"
#include "solo/job/detail/fiber.hpp"

// What closures and tasks refer to, so that the engine can see a reference outlive its object. It
// looks only at what it can tell for certain, and leaves the rest to the lints.

namespace solo::detail {

/// The addresses in a closure.
struct Closure {
  /// An `int` can hold any address of 32 bits, so there only a lone reference is certain.
  static constexpr std::size_t max_words = sizeof(void*) > sizeof(int) ? 12 : 1;

  const void* address = nullptr;
  std::size_t size = 0;
  std::array<std::uintptr_t, max_words> words;
};

/// A closure that captures by reference is not standard-layout. If it is not trivially copyable, a
/// short string or the like may hold stale bytes that look like an address.
template <class F>
concept CapturesReferences =
    std::is_class_v<F> && !std::is_standard_layout_v<F> && std::is_trivially_copyable_v<F> &&
    sizeof(F) % sizeof(void*) == 0 && sizeof(F) <= sizeof(Closure::words);

/// It has no words unless they can be trusted.
template <class F>
Closure closure_of(const F& callable) noexcept {
  Closure closure;
  closure.address = std::addressof(callable);
  if constexpr (requires { callable.user_callable(); }) {
    closure = closure_of(callable.user_callable());
    closure.address = std::addressof(callable);
  } else if constexpr (CapturesReferences<F>) {
    // Padding holds stale bytes too. GCC cannot say whether there is any, but can clear it.
#if defined(__GNUC__) && !defined(__clang__)
    F copy = callable;
    __builtin_clear_padding(std::addressof(copy));
#else
    if constexpr (!std::has_unique_object_representations_v<F>) return closure;
    const F& copy = callable;
#endif
    std::memcpy(closure.words.data(), std::addressof(copy), sizeof(F));
    closure.size = sizeof(F) / sizeof(void*);
  }
  return closure;
}

/// Among a frame's `references`: the closure of a coroutine lambda, which Clang does not reveal.
inline constexpr std::uintptr_t own_closure = 1;

[[noreturn]] SOLO_API void throw_dangling(const Frame& task);

/// Throws if the task refers to a temporary or a local of the callable that has just returned it.
/// `caller` is the stack position of a function that holds nothing else which a task may refer to.
SOLO_INLINE void refuse_if_dangling(const Frame& task, const void* caller) {
  if (task.references == nullptr) return;
  // A function's locals lie below its stack position. There is a guard page below any stack.
  constexpr std::uintptr_t guard_size = 4096;
  // Any further, and the task may have been made on another thread's stack.
  constexpr std::uintptr_t deepest_call = std::uintptr_t{64} << 10U;
  const auto ceiling = reinterpret_cast<std::uintptr_t>(caller);
  for (const std::uintptr_t* address = task.references + 1; *address != 0; ++address) {
    const bool is_below_caller = ceiling - *address - 1 < deepest_call;
    if (is_below_caller && *address + guard_size > task.references[0]) throw_dangling(task);
  }
}

/// Whether the closure refers to a local of the job's body, which is running or suspended.
SOLO_API bool refers_to_locals(const JobCore& job, const Closure& closure) noexcept;

}  // namespace solo::detail
