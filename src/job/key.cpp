#include "solo/job/key.hpp"

#include <algorithm>
#include <utility>

namespace solo {
// These have linkage, so that they are the same types in two copies of solo.
namespace detail {

struct KeyList final : KeyNode {
  bool equals(const KeyNode& other) const override {
    return parts == static_cast<const KeyList&>(other).parts;
  }
  std::string text() const override {
    std::string text = "(";
    const char* separator = "";
    for (const Key& part : parts) text += std::exchange(separator, ", ") + to_string(part);
    return text + ")";
  }

  Vector<Key> parts;
};

struct KeyString final : KeyNode {
  explicit KeyString(std::string_view text) : characters(text.begin(), text.end()) {}
  bool equals(const KeyNode& other) const override {
    return characters == static_cast<const KeyString&>(other).characters;
  }
  std::string text() const override { return {characters.data(), characters.size()}; }

  std::basic_string<char, std::char_traits<char>, PoolAllocator<char>> characters;
};

}  // namespace detail

using detail::KeyList;
using detail::KeyString;

Key Key::list_of(std::initializer_list<Key> parts) {
  if (parts.size() == 0) return {};
  if (parts.size() == 1) return *parts.begin();
  auto list = detail::make_ref<KeyList>();
  list->parts.assign(parts);
  std::uint64_t hash = 0;
  for (const Key& part : parts) {
    hash = (hash ^ (hash >> 29U) ^ part.bits_) * 0xBF58476D1CE4E5B9U + 1;
  }
  return Key(detail::large_key_type<KeyList>, hash, std::move(list));
}

Key Key::text_of(std::string_view text) {
  return Key(detail::large_key_type<KeyString>, std::hash<std::string_view>()(text),
             detail::make_ref<KeyString>(text));
}

std::span<const Key> Key::parts() const noexcept {
  if (!has_value()) return {};
  if (detail::same_type(type_->id, typeid(KeyList)))
    return static_cast<const KeyList&>(*node_).parts;
  return {this, 1};
}

std::string Key::text() const {
  if (!has_value()) return {};
  return node_ ? node_->text() : type_->text(bits_);
}

}  // namespace solo
