#pragma once

#include <exception>
#include <utility>

#include "solo/export.hpp"
#include "solo/job/detail/access.hpp"
#include "solo/job/detail/scope.hpp"

namespace solo {

class AnyController;

/// Names a controller without keeping it, and compares by identity: for what may outlive one.
/// `weak()` makes it. It belongs to the loop's thread.
class SOLO_API WeakController {
 public:
  WeakController() = default;

  /// Null if this is empty, and once the controller has been deleted.
  const AnyController* get() const;
  /// The controller. A state error where `get` gives null.
  const AnyController& operator*() const;
  const AnyController* operator->() const { return &**this; }

  /// Passes the error to the controller's `on_listener_error` or, once that is gone, to the loop's
  /// uncaught handler.
  void report(const std::exception_ptr& error) const noexcept;

  friend bool operator==(const WeakController&, const WeakController&) = default;

 private:
  friend struct detail::Access;
  explicit WeakController(detail::Ref<detail::Scope> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Scope> core_;
};

}  // namespace solo
