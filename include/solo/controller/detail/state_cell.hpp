#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>
#include <utility>

#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/text.hpp"

namespace solo::detail {

/// The last bit of a set of alternatives stands for a variant without a value.
inline constexpr std::size_t max_alternatives = 63;

/// One value of a controller's state. It does not change while anybody else refers to it.
class StateCell : public SharedCounted {
 public:
  virtual std::string text() const = 0;
  virtual const std::type_info& type() const noexcept = 0;

  /// The index of a variant's alternative.
  std::uint8_t alternative = 0;
};

template <class S>
class CellOf final : public StateCell {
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

template <class S, class U>
Ref<CellOf<S>> make_cell(U&& value) {
  return make_ref<CellOf<S>>(std::in_place, std::forward<U>(value));
}

template <class S>
const S& value_in(const StateCell& cell) noexcept {
  return static_cast<const CellOf<S>&>(cell).value;
}

}  // namespace solo::detail
