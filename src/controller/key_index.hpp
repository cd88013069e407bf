#pragma once

#include <cstddef>

#include "controller/ranked_list.hpp"
#include "solo/controller/detail/ticket.hpp"

namespace solo::detail {

/// The root jobs of one lane that have one key. It exists while there is any.
struct KeyEntry : Pooled {
  explicit KeyEntry(std::size_t key_hash) noexcept : hash(key_hash) {}
  const Key& key() const noexcept { return (running != nullptr ? running : queued.front())->key; }

  RankedList<Ticket, KeyOrder> queued;
  Ticket* running = nullptr;
  std::size_t cancellable_queued = 0;
  std::size_t hash;
  KeyEntry* next = nullptr;
};

/// A hash table of a lane's keys. Only `find` compares keys, so only it runs user code.
class KeyIndex : Pinned {
 public:
  KeyEntry* find(const Key& key) const;
  /// The caller puts a job in the entry before anything else happens.
  KeyEntry& add(const Key& key);
  /// Deletes the entry if it has no job left.
  void prune(KeyEntry& entry) noexcept;

 private:
  std::size_t bucket_of(std::size_t hash) const noexcept;
  void resize(std::size_t bucket_count);

  Vector<KeyEntry*> buckets_;
  std::size_t size_ = 0;
};

}  // namespace solo::detail
