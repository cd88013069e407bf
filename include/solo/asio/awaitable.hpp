#pragma once

#include <optional>
#include <utility>

#include "solo/asio/use_task.hpp"

// Asio 1.22 has its coroutines on Clang only if ASIO_HAS_CO_AWAIT and ASIO_HAS_STD_COROUTINE are
// set.
#ifdef SOLO_ASIO_HAS_AWAITABLE

SOLO_BEGIN_COROUTINES

namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail {

/// `co_spawn` needs a value that can be default-constructed.
template <class T>
net::awaitable<std::optional<T>> with_optional_result(net::awaitable<T> coroutine) {
  co_return std::optional<T>(co_await std::move(coroutine));
}

template <class T>
Task<T> await_coroutine(net::awaitable<T> coroutine) {
  const detail::Fiber& fiber = co_await detail::ThisFiber();
  const net::any_io_executor executor = StrandExecutor(strand_of(fiber.loop->host()), Client::job);
  if constexpr (std::is_void_v<T>) {
    co_await net::co_spawn(executor, std::move(coroutine), use_task);
  } else {
    co_return *co_await net::co_spawn(executor, with_optional_result(std::move(coroutine)),
                                      use_task);
  }
}

}  // namespace solo::inline SOLO_ASIO_FLAVOUR::asio_detail

/// A body awaits an `asio::awaitable`, which runs on the loop's strand and is cancelled with it.
/// If the loop is destroyed first, it is never resumed.
template <class T, class Executor>
struct solo::detail::Adapter<::SOLO_ASIO_NAMESPACE::awaitable<T, Executor>> {
  static_assert(std::same_as<Executor, asio_detail::net::any_io_executor>,
                "an awaitable with an executor type of its own needs that executor: "
                "co_await asio::co_spawn(executor, awaitable, solo::use_task)");
  static Task<T> adapt(asio_detail::net::awaitable<T> coroutine) {
    return asio_detail::await_coroutine(std::move(coroutine));
  }
};

SOLO_END_COROUTINES

#endif
