#pragma once

#include <memory>
#include <utility>

#include "solo/toolkit/family_member.hpp"

namespace solo {

/// A controller of a `Family`, which is not evicted while a lease of it exists. A lease keeps the
/// object alive even after the family has closed it or has gone. Copies are cheap, and belong to
/// the loop's thread.
template <class C>
class Lease {
 public:
  Lease() = default;
  Lease(const Lease& other) : Lease(other.member_) {}
  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease other) noexcept {
    std::swap(member_, other.member_);
    return *this;
  }
  ~Lease() {
    if (member_) member_->end_lease();
  }

  explicit operator bool() const noexcept { return member_ != nullptr; }
  /// The controller. A state error if this is empty.
  C& operator*() const { return *operator->(); }
  C* operator->() const {
    if (!member_) throw StateError("this Lease is empty, or was moved from");
    return &static_cast<C&>(member_->controller());
  }

 private:
  template <class, class, class>
  friend class Family;
  explicit Lease(std::shared_ptr<toolkit_detail::FamilyMember> member)
      : member_(std::move(member)) {
    if (member_) member_->begin_lease();
  }

  std::shared_ptr<toolkit_detail::FamilyMember> member_;
};

}  // namespace solo
