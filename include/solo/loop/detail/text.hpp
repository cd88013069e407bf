#pragma once

#include <concepts>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>

#include "solo/export.hpp"
#include "solo/loop/detail/platform.hpp"

namespace solo::detail {

/// The type as source code spells it, and the same without its enclosing scopes.
SOLO_API std::string full_name(const std::type_info& type);
SOLO_API std::string short_name(const std::type_info& type);
/// MSVC spells a type `class Box<struct Item>`.
SOLO_API std::string without_type_keywords(std::string_view name);

/// `<PART threw TYPE>` for the exception being handled.
SOLO_API std::string threw_text(std::string_view part);

/// The result of `make_text()`, or what `threw_text` says if it throws.
template <class F>
std::string text_or_threw(std::string_view part, F make_text) {
  try {
    return make_text();
  } catch (...) {
    return threw_text(part);
  }
}

SOLO_API std::string streamed_text(void (*write)(std::ostream&, const void*), const void* value);

template <class T>
concept Streamable = requires(std::ostream& out, const T& value) { out << value; };

template <class T>
concept ScopedEnum = std::is_enum_v<T> && !std::is_convertible_v<T, int>;

template <class T>
inline constexpr bool is_variant = false;
template <class... T>
inline constexpr bool is_variant<std::variant<T...>> = true;

/// Enumerators from `first_named` up print by name, `named_count` of them; others by number.
inline constexpr int first_named = -8;
inline constexpr int named_count = 136;

template <auto... Values>
const char* spell_values() {
  return static_cast<const char*>(SOLO_SIGNATURE);
}

template <class E, int... Offsets>
const char* spell_enumerators(std::integer_sequence<int, Offsets...> /*offsets*/) {
  return spell_values<static_cast<E>(
      static_cast<std::underlying_type_t<E>>(Offsets + first_named))...>();
}

SOLO_API std::string enumerator_text(const std::type_info& type, std::string_view spelled,
                                     long long value);

/// A toolkit's own way to print a `T`: a specialisation has `static std::string text(const T&)`.
template <class T>
struct ToolkitText {};

/// A value for people to read: by its `<<`, by its enumerator's name, as its toolkit prints it, or
/// else by its type's name.
template <class T>
std::string to_text(const T& value) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (Streamable<T>) {
    return streamed_text(
        [](std::ostream& out, const void* erased) { out << *static_cast<const T*>(erased); },
        static_cast<const void*>(std::addressof(value)));
  } else if constexpr (ScopedEnum<T>) {
    return enumerator_text(typeid(T),
                           spell_enumerators<T>(std::make_integer_sequence<int, named_count>()),
                           static_cast<long long>(value));
  } else if constexpr (is_variant<T>) {
    return std::visit([](const auto& alternative) { return detail::to_text(alternative); }, value);
  } else if constexpr (requires { ToolkitText<T>::text(value); }) {
    return ToolkitText<T>::text(value);
  } else {
    return short_name(typeid(T));
  }
}

}  // namespace solo::detail
