#pragma once

#include <utility>

#include "solo/job/detail/old_gcc.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/errors.hpp"

namespace solo::detail {

#if SOLO_SPOT_BYTE_COPIES

/// The `Ref` in a handle or a future. A copy of its bytes owns nothing and must not be used.
template <class T>
class HandleRef : public Ref<T> {
 public:
  HandleRef() = default;
  HandleRef(Ref<T>&& object) noexcept : Ref<T>(std::move(object)) {}
  HandleRef(const HandleRef& other) noexcept
      : Ref<T>(other.is_byte_copy() ? nullptr : other.get()), home_(home_after(other)) {}
  HandleRef(HandleRef&& other) noexcept
      : Ref<T>(static_cast<Ref<T>&&>(other)), home_(home_after(other)) {}
  HandleRef& operator=(HandleRef other) noexcept {
    if (is_byte_copy()) this->leak();
    home_ = home_after(other);
    Ref<T>::operator=(std::move(other));
    return *this;
  }
  SOLO_INLINE ~HandleRef() {
    if (this->get() != nullptr && is_byte_copy()) this->leak();
  }

  bool is_byte_copy() const noexcept { return home_ != this; }

 private:
  /// What is made from a byte copy is as unusable.
  const HandleRef* home_after(const HandleRef& source) const noexcept {
    return source.is_byte_copy() ? nullptr : this;
  }

  const HandleRef* home_ = this;
};

#else

template <class T>
using HandleRef = Ref<T>;

#endif

/// The object behind a handle or a future. A state error if there is none.
template <class T>
SOLO_INLINE T& require_usable(
    const HandleRef<T>& object,
    const char* if_empty = "this handle is empty: it has no job, or was moved from") {
#if SOLO_SPOT_BYTE_COPIES
  // Going on would hide that the call in the other arm has been made too.
  if (object.is_byte_copy()) {
    throw_state_error(
        "g++ 12 miscompiled this handle: inside a co_await expression it runs both arms of ?: and "
        "copies the bytes of the result, so bind it to a variable first");
  }
#endif
  if (!object) throw_state_error(if_empty);
  return *object;
}

}  // namespace solo::detail
