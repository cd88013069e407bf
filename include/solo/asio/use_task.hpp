#pragma once

#include <type_traits>
#include <utility>

#include "solo/asio/detail/operation.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR {

/// The type of `use_task`.
struct UseTask {};

/// The completion token that makes an operation a `Task`, for a job on an `AsioLoop`. It starts
/// when awaited, throws its error as a `system_error`, and gives its value or a tuple of them.
///
/// Cancelling the job sends a terminal cancellation to the operation's slot, and the body stops
/// once the operation has, so its buffers may be locals. The slot refers to the socket or timer,
/// which must therefore outlive the wait: keep it in the body, or give the operation a share of it
/// with `asio::consign`.
inline constexpr UseTask use_task;

}  // namespace solo::inline SOLO_ASIO_FLAVOUR

template <class R, class... Args>
class SOLO_ASIO_NAMESPACE::async_result<solo::UseTask, R(Args...)> {
 public:
  using return_type =
      solo::Task<typename solo::asio_detail::Completing<std::decay_t<Args>...>::type>;

  template <class Initiation, class... Inputs>
  static return_type initiate(Initiation initiation, solo::UseTask /*token*/, Inputs... inputs) {
    return solo::asio_detail::Awaiting<std::decay_t<Args>...>::run(std::move(initiation),
                                                                   std::move(inputs)...);
  }
};

#ifdef SOLO_ASIO_HAS_DEFERRED

/// A body awaits a deferred operation, which is what newer Asio makes of a call with no token.
template <class Deferred>
  requires SOLO_ASIO_NAMESPACE::is_deferred<Deferred>::value
struct solo::detail::Adapter<Deferred> {
  static auto adapt(Deferred operation) { return std::move(operation)(solo::use_task); }
};

#endif
