#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeindex>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/loop/detail/ref.hpp"
#include "solo/loop/detail/rtti.hpp"
#include "solo/loop/detail/text.hpp"

namespace solo {

/// Specialise it with `static std::string text(const T&)` to make a string type a text key.
template <class T>
struct KeyText {};

namespace detail {

/// The kind of value in a key.
struct KeyType {
  const std::type_info& id;
  /// For values that fit in the key itself.
  std::string (*text)(std::uint64_t bits);
};

template <class T>
std::string text_of_bits(std::uint64_t bits) {
  return to_text(static_cast<T>(bits));
}
template <class T>
inline constexpr KeyType small_key_type{typeid(T), &text_of_bits<T>};
template <class T>
inline constexpr KeyType large_key_type{typeid(T), nullptr};

/// A value that does not fit in the key itself.
struct KeyNode : SharedCounted {
  /// `other` is of the same class.
  virtual bool equals(const KeyNode& other) const = 0;
  virtual std::string text() const = 0;
};

template <class T>
struct KeyValue final : KeyNode {
  explicit KeyValue(T held) : value(std::move(held)) {}
  bool equals(const KeyNode& other) const override {
    return static_cast<bool>(value == static_cast<const KeyValue&>(other).value);
  }
  std::string text() const override { return to_text(value); }
  T value;
};

template <class T>
concept HoldsOtherClass = std::is_class_v<typename T::value_type> &&  //
                          !std::same_as<typename T::value_type, T>;

/// Qt declares a `qHash` for each of its containers, also one whose elements have none, and merely
/// asking about that one is an error.
template <class T>
inline constexpr bool has_qt_hash = requires(const T& value) { qHash(value); };
template <HoldsOtherClass T>
inline constexpr bool has_qt_hash<T> = requires(const T& value) {
  requires has_qt_hash<typename T::value_type>;
  qHash(value);
};

}  // namespace detail

/// Names a job for queue policies and for people: any value with `==`, or a braced list, pair or
/// tuple of them. Text compares by content whatever its type, and integers by value. A key owns a
/// copy of its value. Look-ups take constant time if the type has a `std::hash` or a `qHash`.
class SOLO_API Key {
 public:
  /// No key.
  Key() = default;
  /// A list, which equals another with equal parts in the same order.
  Key(std::initializer_list<Key> parts) : Key(list_of(parts)) {}
  /// One value. A null pointer to text is no key.
  template <class T>
    requires(!std::same_as<T, Key>)
  Key(T value) : Key(from(std::move(value))) {}

  /// False for no key.
  bool has_value() const noexcept { return type_ != nullptr; }
  /// Equal keys have equal hashes. That of a type with no hash of its own is zero.
  std::size_t hash() const noexcept { return static_cast<std::size_t>(bits_); }
  /// The parts of a list; of any other key, itself.
  std::span<const Key> parts() const noexcept;

  /// Values of different types are unequal, unless both are text or both are integers.
  friend bool operator==(const Key& a, const Key& b) {
    if (a.bits_ != b.bits_) return false;
    if (a.type_ != b.type_) {
      if (!a.type_ || !b.type_ || !detail::same_type(a.type_->id, b.type_->id)) return false;
    }
    return !a.node_ || a.node_->equals(*b.node_);
  }
  /// Empty for no key, and `(A, B)` for a list.
  friend std::string to_string(const Key& key) { return key.text(); }
  friend std::ostream& operator<<(std::ostream& out, const Key& key) { return out << key.text(); }

 private:
  Key(const detail::KeyType& type, std::uint64_t bits, detail::Ref<detail::KeyNode> node) noexcept
      : type_(&type), bits_(bits), node_(std::move(node)) {}

  static Key list_of(std::initializer_list<Key> parts);
  static Key text_of(std::string_view text);
  std::string text() const;

  template <class T>
  static Key from(T value) {
    if constexpr (std::is_enum_v<T> || std::same_as<T, bool> || std::same_as<T, char>) {
      return Key(detail::small_key_type<T>, static_cast<std::uint64_t>(value), nullptr);
    } else if constexpr (std::integral<T>) {
      const bool negative = std::is_signed_v<T> && static_cast<std::int64_t>(value) < 0;
      return Key(negative ? detail::small_key_type<std::int64_t>  //
                          : detail::small_key_type<std::uint64_t>,
                 static_cast<std::uint64_t>(value), nullptr);
    } else if constexpr (std::is_null_pointer_v<T>) {
      return {};
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      if constexpr (std::is_pointer_v<T>) {
        if (value == nullptr) return {};
      }
      return text_of(value);
    } else if constexpr (requires { KeyText<T>::text(value); }) {
      return text_of(KeyText<T>::text(value));
    } else if constexpr (requires { std::tuple_size<T>::value, std::get<0>(value); }) {
      return std::apply([](auto&... parts) { return list_of({Key(parts)...}); }, value);
    } else if constexpr (requires { static_cast<bool>(value == value); }) {
      std::uint64_t hash = 0;
      if constexpr (requires { std::hash<T>()(value); }) {
        hash = std::hash<T>()(value);
      } else if constexpr (detail::has_qt_hash<T>) {
        hash = qHash(std::as_const(value));
      }
      return Key(detail::large_key_type<T>, hash,
                 detail::make_ref<detail::KeyValue<T>>(std::move(value)));
    } else {
      static_assert(detail::never<T>, "a key must be a value with ==, or a braced list of them");
    }
  }

  const detail::KeyType* type_ = nullptr;
  /// The value itself, or the hash of the node.
  std::uint64_t bits_ = 0;
  detail::Ref<detail::KeyNode> node_;
};

}  // namespace solo
