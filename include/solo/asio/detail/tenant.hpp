#pragma once

#include <mutex>
#include <utility>

#include "solo/asio/library.hpp"
#include "solo/loop/detail/list.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// Something that uses an execution context, and is told if that is destroyed first.
class Tenant : public detail::ListLink<Tenant> {
 protected:
  ~Tenant() = default;

  void move_in(net::execution_context& context) {
    register_ = &net::use_service<Register>(context);
    const std::lock_guard lock(register_->mutex);
    register_->tenants.push_back(*this);
  }
  /// Returns false if it has done so already.
  bool move_out() noexcept {
    Register* const left = std::exchange(register_, nullptr);
    if (left == nullptr) return false;
    const std::lock_guard lock(left->mutex);
    left->tenants.remove(*this);
    return true;
  }
  /// It must move out, and let go of all that belongs to the context.
  virtual void leave_context() noexcept = 0;

 private:
  struct Register final : net::execution_context::service {
    using key_type = Register;
    static inline net::execution_context::id id;

    explicit Register(net::execution_context& owner) : service(owner) {}
    void shutdown() override {
      while (Tenant* tenant = tenants.back()) tenant->leave_context();
    }

    std::mutex mutex;
    detail::List<Tenant> tenants;
  };

  Register* register_ = nullptr;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail
