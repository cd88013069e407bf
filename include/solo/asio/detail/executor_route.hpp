#pragma once

#include <atomic>
#include <exception>

#include "solo/asio/detail/tenant.hpp"
#include "solo/job/detail/route.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// The way back to a coroutine that runs on an executor, which has work while the coroutine waits.
class ExecutorRoute final : public detail::Route, Tenant {
 public:
  static detail::Ref<Route> make(detail::Guest& guest, const net::any_io_executor& executor,
                                 net::cancellation_slot slot) {
    auto route = detail::make_ref<ExecutorRoute>(guest, executor);
    // The slot is never cleared, since it may go before the wait does. A late signal does nothing.
    if (slot.is_connected()) {
      slot.assign([route](net::cancellation_type /*any*/) {
        route->is_aborted_ = true;
        route->wake();
      });
    }
    route->move_in(net::query(executor, net::execution::context));
    return route;
  }

  ExecutorRoute(detail::Guest& guest, const net::any_io_executor& executor)
      : Route(guest), work_(net::prefer(executor, net::execution::outstanding_work_t::tracked)) {}

  void wake() noexcept override {
    if (is_spent_.exchange(true)) return;
    net::post(work_, [self = detail::Ref(this)] {
      const bool is_aborted = self->is_aborted_;
      self->arrive(is_aborted ? std::make_exception_ptr(SystemError(net::error::operation_aborted))
                              : nullptr);
    });
  }
  void close() noexcept override {
    Route::close();
    is_spent_ = true;
    move_out();
    work_ = {};
  }

 private:
  void leave_context() noexcept override {
    move_out();
    detail::Ref(this)->give_up();
  }

  net::any_io_executor work_;
  /// Nothing more may be posted.
  std::atomic<bool> is_spent_ = false;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail

template <>
struct solo::detail::ExecutorRoutes<::SOLO_ASIO_NAMESPACE::cancellation_slot> {
  static constexpr auto make = &asio_detail::ExecutorRoute::make;
};
