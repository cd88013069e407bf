#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <typeinfo>
#include <utility>

#include "solo/job/detail/keepable.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/text.hpp"

namespace solo::detail {

/// The last bit of a set of alternatives stands for a variant without a value.
inline constexpr std::size_t max_alternatives = 63;

/// One value of a controller's state. It does not change while a snapshot refers to it, and its
/// owners may be on several threads.
class StateCell : public Keepable, public Pooled, Pinned {
 public:
  virtual ~StateCell() = default;
  virtual std::string text() const = 0;
  virtual const std::type_info& type() const noexcept = 0;

  void retain() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
  void release() const noexcept { drop(1); }
  /// The same for one who keeps it alive, but does not mind a change in place.
  void keep() const noexcept { owners_.fetch_add(keeper, std::memory_order_relaxed); }
  void let_go() const noexcept final { drop(keeper); }
  /// Whether it has one owner besides those.
  bool is_unique() const noexcept { return owners_.load(std::memory_order_acquire) % keeper == 1; }

 private:
  static constexpr std::uint64_t keeper = std::uint64_t{1} << 32U;

  virtual void destroy() const noexcept = 0;
  void drop(std::uint64_t share) const noexcept {
    if (owners_.load(std::memory_order_acquire) == share ||
        owners_.fetch_sub(share, std::memory_order_acq_rel) == share) {
      destroy();
    }
  }

  mutable std::atomic<std::uint64_t> owners_ = 1;

 public:
  /// The identity of the store that it was written to.
  const void* store = nullptr;
  /// The index of a variant's alternative. It comes last, so that a small state fits after it.
  std::uint8_t alternative = 0;
};

template <class S>
class CellOf : public StateCell {
 public:
  template <class U>
  CellOf(std::in_place_t /*tag*/, U&& initial) : value(std::forward<U>(initial)) {
    note_alternative();
  }

  void note_alternative() noexcept {
    if constexpr (is_variant<S>) {
      const std::size_t index = value.index();
      alternative = static_cast<std::uint8_t>(index < max_alternatives ? index : max_alternatives);
    }
  }
  std::string text() const override { return detail::to_text(value); }
  const std::type_info& type() const noexcept override { return typeid(S); }

  S value;

 private:
  void destroy() const noexcept override { delete this; }
};

inline constexpr std::size_t cache_line = 64;

/// A cell that fills whole cache lines. Every read and write changes a cell's count, and the blocks
/// that two threads keep reusing may be neighbours.
template <class S>
class WideCell final : public CellOf<S> {
 public:
  using CellOf<S>::CellOf;

 private:
  void destroy() const noexcept override { delete this; }

  [[maybe_unused]] std::array<std::byte, cache_line - sizeof(CellOf<S>) % cache_line> padding_;
};

/// For a controller's first state, which is not worth the padding since it is made only once.
template <class S, class U>
Ref<CellOf<S>> make_unpadded_cell(U&& value) {
  return make_ref<CellOf<S>>(std::in_place, std::forward<U>(value));
}

template <class S, class U>
Ref<CellOf<S>> make_cell(U&& value) {
  if constexpr (sizeof(CellOf<S>) % cache_line == 0) {
    return make_unpadded_cell<S>(std::forward<U>(value));
  } else {
    return make_ref<WideCell<S>>(std::in_place, std::forward<U>(value));
  }
}

template <class S>
const S& value_in(const StateCell& cell) noexcept {
  return static_cast<const CellOf<S>&>(cell).value;
}

}  // namespace solo::detail
