#pragma once

#include <utility>

#include "solo/loop/detail/ref.hpp"

namespace solo::detail {

/// A place in a `List`. An object can be in one list for each `Tag`.
template <class Tag>
struct ListLink {
  ListLink* next = nullptr;
  ListLink* previous = nullptr;

  bool is_linked() const noexcept { return next != nullptr; }
  void unlink() noexcept {
    previous->next = next;
    next->previous = previous;
    next = nullptr;
  }
  void unlink_if_linked() noexcept {
    if (is_linked()) unlink();
  }
};

/// An intrusive double-ended list. It owns nothing and never allocates.
template <class T, class Tag = T>
class List : Pinned {
 public:
  using Link = ListLink<Tag>;

  bool empty() const noexcept { return ends_.next == &ends_; }
  bool holds_only(const Link& member) const noexcept {
    return ends_.next == &member && ends_.previous == &member;
  }
  T* front() const noexcept { return item(ends_.next); }
  T* back() const noexcept { return item(ends_.previous); }
  T* after(const T& member) const noexcept { return item(static_cast<const Link&>(member).next); }
  T* before(const T& member) const noexcept {
    return item(static_cast<const Link&>(member).previous);
  }

  void push_back(T& member) noexcept { insert(member, *ends_.previous, ends_); }
  void push_front(T& member) noexcept { insert(member, ends_, *ends_.next); }
  /// At the front if `member` is null.
  void insert_after(T* member, T& added) noexcept {
    Link& previous = member != nullptr ? static_cast<Link&>(*member) : ends_;
    insert(added, previous, *previous.next);
  }
  T* pop_front() noexcept {
    Link* first = ends_.next;
    if (first == &ends_) return nullptr;
    ends_.next = std::exchange(first->next, nullptr);
    ends_.next->previous = &ends_;
    return static_cast<T*>(first);
  }
  static void remove(T& member) noexcept { static_cast<Link&>(member).unlink_if_linked(); }

 private:
  T* item(Link* link) const noexcept { return link == &ends_ ? nullptr : static_cast<T*>(link); }
  static void insert(Link& link, Link& previous, Link& next) noexcept {
    link.previous = &previous;
    link.next = &next;
    previous.next = &link;
    next.previous = &link;
  }

  Link ends_{&ends_, &ends_};
};

template <class T>
class Stack;

/// A place in a `Stack`.
template <class T>
class StackLink {
 public:
  bool is_stacked() const noexcept { return pointer_to_this_ != nullptr; }
  /// The member that was pushed before this one.
  T* older() const noexcept { return static_cast<T*>(older_); }
  void unstack() noexcept {
    if (is_stacked()) leave_stack();
  }
  /// For one that is known to be stacked.
  void leave_stack() noexcept {
    *pointer_to_this_ = older_;
    if (older_ != nullptr) older_->pointer_to_this_ = pointer_to_this_;
    pointer_to_this_ = nullptr;
  }

 private:
  friend class Stack<T>;

  StackLink* older_ = nullptr;
  StackLink** pointer_to_this_ = nullptr;
};

/// An intrusive newest-first list, one pointer large, from which any member can take itself.
template <class T>
class Stack {
 public:
  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  bool empty() const noexcept { return newest_ == nullptr; }
  T* newest() const noexcept { return static_cast<T*>(newest_); }

  void push(T& member) noexcept {
    StackLink<T>& link = member;
    link.older_ = newest_;
    link.pointer_to_this_ = &newest_;
    if (newest_ != nullptr) newest_->pointer_to_this_ = &link.older_;
    newest_ = &link;
  }
  SOLO_INLINE T* pop() noexcept {
    StackLink<T>* link = newest_;
    if (link != nullptr) link->leave_stack();
    return static_cast<T*>(link);
  }
  /// Moves every member onto `other`, which reverses their order.
  void pour_into(Stack& other) noexcept {
    while (T* member = pop()) other.push(*member);
  }

 private:
  StackLink<T>* newest_ = nullptr;
};

}  // namespace solo::detail
