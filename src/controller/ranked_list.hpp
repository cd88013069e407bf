#pragma once

#include <cassert>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "solo/controller/detail/ticket.hpp"

namespace solo::detail {

/// An intrusive list of jobs or tickets, those of higher priority first. A member's priority must
/// not change while it is listed.
///
/// It is a plain list until `prepare` is given a priority other than 0. From then on it knows where
/// each priority ends, so a change costs the logarithm of the number of priorities.
template <class T, class Tag>
class RankedList {
 public:
  bool empty() const noexcept { return list_.empty(); }
  T* front() const noexcept { return list_.front(); }
  T* back() const noexcept { return list_.back(); }
  T* after(const T& member) const noexcept { return list_.after(member); }
  T* before(const T& member) const noexcept { return list_.before(member); }

  /// The last member whose priority is this or higher, or null.
  T* last_at_least(int priority) const noexcept {
    if (!index_) return priority > 0 ? nullptr : list_.back();
    const auto level = index_->levels.lower_bound(priority);
    const bool has_level = level != index_->levels.end();
    const bool reaches_zero = priority <= 0 && (!has_level || level->first > 0);
    if (reaches_zero && index_->last_plain != nullptr) return index_->last_plain;
    return has_level ? level->second : nullptr;
  }

  /// Makes sure that the next `insert` of this priority needs no memory. That of a member which has
  /// just been removed never does.
  void prepare(int priority) {
    if (priority != 0) prepare_level();
  }

  /// At the tail of its priority, or with `first` at the head of it.
  void insert(T& member, bool first) noexcept {
    if (index_) return insert_ranked(member, first);
    first ? list_.push_front(member) : list_.push_back(member);
  }
  void remove(T& member) noexcept {
    if (index_) unindex(member);
    list_.remove(member);
  }

 private:
  using Levels = std::map<int, T*, std::less<>, PoolAllocator<std::pair<const int, T*>>>;

  struct Index : Pooled {
    /// The last member of each priority but 0, which must join without memory.
    Levels levels;
    T* last_plain = nullptr;
    typename Levels::node_type spare;
  };

  void prepare_level() {
    if (!index_) {
      index_ = std::make_unique<Index>();
      index_->last_plain = list_.back();
    }
    if (!index_->spare.empty()) return;
    Levels fresh{{0, nullptr}};
    index_->spare = fresh.extract(fresh.begin());
  }

  void insert_ranked(T& member, bool first) noexcept {
    const int priority = priority_of(member);
    T* const last = last_at_least(priority);
    const bool has_equals = last != nullptr && priority_of(*last) == priority;
    if (first && has_equals) {
      const bool is_highest = priority_of(*list_.front()) == priority;
      return list_.insert_after(is_highest ? nullptr : last_at_least(priority + 1), member);
    }
    list_.insert_after(last, member);
    if (priority == 0) {
      index_->last_plain = &member;
    } else if (has_equals) {
      index_->levels.find(priority)->second = &member;
    } else {
      assert(!index_->spare.empty());
      index_->spare.key() = priority;
      index_->spare.mapped() = &member;
      index_->levels.insert(std::move(index_->spare));
    }
  }

  void unindex(T& member) noexcept {
    const int priority = priority_of(member);
    const auto if_equal = [priority](T* other) {
      return other != nullptr && priority_of(*other) == priority ? other : nullptr;
    };
    if (if_equal(list_.after(member)) != nullptr) return;
    T* const heir = if_equal(list_.before(member));
    if (priority == 0) {
      index_->last_plain = heir;
    } else if (heir != nullptr) {
      index_->levels.find(priority)->second = heir;
    } else {
      index_->spare = index_->levels.extract(priority);
    }
  }

  List<T, Tag> list_;
  std::unique_ptr<Index> index_;
};

}  // namespace solo::detail
