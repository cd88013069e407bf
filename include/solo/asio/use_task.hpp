#pragma once

#include <type_traits>
#include <utility>

#include "solo/asio/detail/operation.hpp"

namespace solo::inline SOLO_ASIO_FLAVOUR {

struct UseTask {};

/// The completion token that makes an operation a `Task`, for a job on an `AsioLoop`. It starts
/// when awaited, throws its error as a `system_error`, and gives its value or a tuple of them.
///
/// Cancelling the job sends a terminal cancellation to the operation's slot, and the body stops
/// once the operation has, so its buffers may be locals. The slot refers to the socket or timer,
/// which must therefore outlive the wait: close it, and destroy it once the job has ended.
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
