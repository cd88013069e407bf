#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "solo/export.hpp"
#include "solo/loop/detail/memory.hpp"

namespace solo::detail {

/// A base for objects whose address matters.
struct Pinned {
  Pinned() = default;
  Pinned& operator=(const Pinned&) = delete;

 private:
  /// Never defined. If it were deleted, g++ 12 would return a small derived object in registers,
  /// and so move it.
  Pinned(const Pinned&);
};

/// An owning pointer to an object with `retain()` and `release()`. Objects are born with one owner.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) noexcept {}
  explicit Ref(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  explicit Ref(T& object) noexcept : object_(&object) { object.retain(); }
  Ref(const Ref& other) noexcept : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <class U>
    requires std::convertible_to<U*, T*>
  Ref(Ref<U> other) noexcept : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  // In a coroutine's frame, GCC loses track of whether a `std::optional` holds one.
  SOLO_BEGIN_GCC_SILENCE("-Wmaybe-uninitialized")
  SOLO_INLINE ~Ref() {
    if (object_ != nullptr) object_->release();
  }
  SOLO_END_GCC_SILENCE

  /// Takes over a count that the caller already has.
  static Ref adopt(T* object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  /// Gives this pointer's count to the caller.
  T* leak() noexcept { return std::exchange(object_, nullptr); }

  T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  T* object_ = nullptr;
};

template <class T, class... Args>
Ref<T> make_ref(Args&&... args) {
  return Ref<T>::adopt(new T(std::forward<Args>(args)...));
}

/// The count of an object that belongs to one loop. The last owner calls `Self::destroy`.
template <class Self>
class OwnerCount {
 public:
  void retain() noexcept { ++refs_; }
  SOLO_INLINE void release() noexcept {
    if (--refs_ == 0) static_cast<Self*>(this)->destroy();
  }
  bool is_unique() const noexcept { return refs_ == 1; }

 private:
  std::uint32_t refs_ = 1;
};

/// Such an object, which its last owner deletes.
class SOLO_API Counted : public OwnerCount<Counted>, public Pooled, Pinned {
 public:
  virtual ~Counted() = default;

 private:
  friend class OwnerCount<Counted>;
  void destroy() noexcept;
};

/// A counted object behind a value type, whose copies may be on several threads.
class SOLO_API SharedCounted : public Pooled, Pinned {
 public:
  virtual ~SharedCounted() = default;

  void retain() const noexcept { refs_.fetch_add(1, std::memory_order_relaxed); }
  void release() const noexcept {
    if (is_unique() || refs_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  /// Adds counts, or takes some back, for one who has a count besides.
  void adjust(std::int32_t counts) const noexcept {
    refs_.fetch_add(static_cast<std::uint32_t>(counts), std::memory_order_relaxed);
  }
  bool is_unique() const noexcept { return refs_.load(std::memory_order_acquire) == 1; }

 protected:
  virtual void destroy() const noexcept;

 private:
  mutable std::atomic<std::uint32_t> refs_ = 1;
};

}  // namespace solo::detail
