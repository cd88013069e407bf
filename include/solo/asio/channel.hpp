#pragma once

#include <optional>
#include <utility>

#include "solo/asio/use_task.hpp"
#include "solo/job/detail/each.hpp"

SOLO_BEGIN_COROUTINES

namespace solo::inline SOLO_ASIO_FLAVOUR {
namespace asio_detail {

template <class C>
concept AsioChannel = requires(C& channel) {
  channel.capacity();
  { channel.async_receive(use_task) };
};

template <class C>
using Received = detail::Awaited<decltype(std::declval<C&>().async_receive(use_task))>;

template <class C>
class ReceivingSource {
 public:
  explicit ReceivingSource(C& channel) noexcept : channel_(channel) {}

  Task<std::optional<Received<C>>> next() {
    try {
      co_return co_await channel_.async_receive(use_task);
    } catch (const SystemError& error) {
      if (error.code() != net::experimental::error::channel_closed) throw;
    }
    co_return std::nullopt;
  }

 private:
  C& channel_;
};

}  // namespace asio_detail

/// The messages of an Asio channel, which must outlive the stream's reader. `channel_closed`,
/// whether sent or from `close`, ends the stream, and any other error fails it. Older Asio's
/// `close` drops unread messages. `ctx.each` also takes the channel itself.
template <asio_detail::AsioChannel C>
Stream<asio_detail::Received<C>> stream_of(C& channel) {
  return make_stream<asio_detail::ReceivingSource<C>>(channel);
}

}  // namespace solo::inline SOLO_ASIO_FLAVOUR

template <solo::asio_detail::AsioChannel C>
struct solo::detail::StreamAdapter<C> {
  static auto stream(C& channel) { return stream_of(channel); }
};

SOLO_END_COROUTINES
