#pragma once

#include <exception>
#include <type_traits>
#include <typeinfo>

#include "solo/export.hpp"

// Which type something is, with the same answer in every library of a program.
//
// Outside Microsoft's ABI the language's own tests do not give that. libc++ compares the addresses
// of `type_info`s, and a library with hidden symbols has its own for each type. libstdc++ compares
// names, and under Clang takes the types of two anonymous namespaces for one.

namespace solo::detail {

#ifdef _MSC_VER

inline bool same_type(const std::type_info& a, const std::type_info& b) noexcept { return a == b; }

template <class To, class From>
To* cast_to(From* object) noexcept {
  return dynamic_cast<To*>(object);
}

/// In a handler of `error`: where `error` itself has the part that was `caught`. This ABI rethrows
/// a copy, which ends with the handler.
SOLO_API const void* lasting_part(const std::exception_ptr& error, const void* caught) noexcept;

#else

/// Whether they have one name, and are not declared in a function or an anonymous namespace.
SOLO_API bool name_one_type(const std::type_info& a, const std::type_info& b) noexcept;
/// The one part of class `wanted` in a complete object of that type, or null.
SOLO_API const void* find_part(const void* whole, const std::type_info& type,
                               const std::type_info& wanted) noexcept;
/// What `catch` would bind for class `wanted`, or null.
SOLO_API const void* find_thrown(const std::exception_ptr& error,
                                 const std::type_info& wanted) noexcept;

inline bool same_type(const std::type_info& a, const std::type_info& b) noexcept {
  return &a == &b || name_one_type(a, b);
}

/// `dynamic_cast`, from a base to a class that is derived from it.
template <class To, class From>
To* cast_to(From* object) noexcept {
  static_assert(std::is_base_of_v<From, To> && std::is_const_v<From> <= std::is_const_v<To>);
  if (object == nullptr) return nullptr;
  const void* found = dynamic_cast<const void*>(object);
  if constexpr (std::is_final_v<To>) {
    if (!same_type(typeid(*object), typeid(To))) return nullptr;
  } else {
    found = find_part(found, typeid(*object), typeid(To));
  }
  return static_cast<To*>(const_cast<void*>(found));
}

#endif

/// What `catch (const E&)` would bind, or null. `error` is not null.
template <class E>
const E* thrown_as(const std::exception_ptr& error) noexcept {
#ifndef _MSC_VER
  if constexpr (std::is_class_v<E> || std::is_enum_v<E>) {
    return static_cast<const E*>(find_thrown(error, typeid(E)));
  }
#endif
  try {
    std::rethrow_exception(error);
  } catch (const E& caught) {
#ifdef _MSC_VER
    return static_cast<const E*>(lasting_part(error, &caught));
#else
    return &caught;
#endif
  } catch (...) {
    return nullptr;
  }
}

}  // namespace solo::detail
