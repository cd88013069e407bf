#include "controller/key_index.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace solo::detail {
namespace {

constexpr std::size_t first_bucket_count = 4;
/// A table this small is kept however empty it gets.
constexpr std::size_t kept_bucket_count = 4096;

}  // namespace

// The low bits are kept, so that consecutive integers share cache lines, and all the others move
// them, so that multiples of a power of two do not collide.
std::size_t KeyIndex::bucket_of(std::size_t hash) const noexcept {
  const std::uint64_t high = std::uint64_t{hash} >> std::countr_zero(buckets_.size());
  const std::uint64_t mixed = (high ^ (high >> 31U)) * 0x9E3779B97F4A7C15U;
  return (hash + static_cast<std::size_t>(mixed >> 32U)) & (buckets_.size() - 1);
}

KeyEntry* KeyIndex::find(const Key& key) const {
  if (size_ == 0) return nullptr;
  KeyEntry* entry = buckets_[bucket_of(key.hash())];
  while (entry != nullptr && (entry->hash != key.hash() || entry->key() != key))
    entry = entry->next;
  return entry;
}

KeyEntry& KeyIndex::add(const Key& key) {
  if (size_ == buckets_.size()) resize(std::max(first_bucket_count, 2 * size_));
  auto* entry = new KeyEntry(key.hash());
  entry->next = std::exchange(buckets_[bucket_of(entry->hash)], entry);
  ++size_;
  return *entry;
}

void KeyIndex::prune(KeyEntry& entry) noexcept {
  if (entry.running != nullptr || !entry.queued.empty()) return;
  KeyEntry** link = &buckets_[bucket_of(entry.hash)];
  while (*link != &entry) link = &(*link)->next;
  *link = entry.next;
  delete &entry;
  --size_;
  if (buckets_.size() <= kept_bucket_count || size_ > buckets_.size() / 16) return;
  try {
    resize(buckets_.size() / 8);
  } catch (const std::bad_alloc&) {
    return;  // The larger table serves as well.
  }
}

void KeyIndex::resize(std::size_t bucket_count) {
  for (KeyEntry* chain : std::exchange(buckets_, Vector<KeyEntry*>(bucket_count))) {
    while (chain != nullptr) {
      KeyEntry* const entry = std::exchange(chain, chain->next);
      entry->next = std::exchange(buckets_[bucket_of(entry->hash)], entry);
    }
  }
}

}  // namespace solo::detail
