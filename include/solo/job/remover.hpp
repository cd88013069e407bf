#pragma once

#include <utility>

#include "solo/job/detail/registration.hpp"

namespace solo {

/// Undoes a registration when called. Repeated or late calls do nothing, and so does dropping it.
class Remover {
 public:
  Remover() = default;

  /// Withdraws the listener or the cleanup. Call it on the loop's thread.
  void operator()() const noexcept {
    if (core_) core_->remove();
  }

 private:
  friend struct detail::Access;
  explicit Remover(detail::Ref<detail::Registration> core) noexcept : core_(std::move(core)) {}

  detail::Ref<detail::Registration> core_;
};

}  // namespace solo
