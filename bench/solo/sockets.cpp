// Real I/O: both ends of each socket pair send 32 bytes back and forth on one io_context.
#include <utility>  // Asio 1.22 needs it first under g++ 12.

#include <array>
#include <asio.hpp>
#include <deque>
#include <solo/asio.hpp>

#include "harness/bench.hpp"

namespace bench {
namespace {

using Socket = asio::local::stream_protocol::socket;
using Message = std::array<char, 32>;

const Row w10{.name = "W10",
              .description = "read or write a socket, 100 pairs",
              .size = 20'000,
              .rounds = 2,
              .target = 1};
const Row w10_alone{
    .name = "W10A", .description = "the same, one pair", .size = 20'000, .rounds = 2, .target = 1};

void count(std::size_t transferred) {
  ++tally.bodies;
  tally.results += transferred == sizeof(Message) ? 1 : 0;
}

/// `Coroutine` and `token` are solo's or Asio's. An end does `operations`, half of them reads.
template <class Coroutine, const auto& token>
Coroutine play(Socket& socket, bool serves, int operations) {
  Message message{};
  for (int i = 0; i < operations; ++i) {
    if ((i % 2 == 0) == serves) {
      count(co_await socket.async_write_some(asio::buffer(message), token));
    } else {
      count(co_await socket.async_read_some(asio::buffer(message), token));
    }
  }
}

/// `start` takes the arguments of `play`.
template <class Start>
void run_pairs(Meter& meter, asio::io_context& io, int pairs, Start start) {
  std::deque<Socket> sockets;
  for (int i = 0; i < pairs; ++i) {
    Socket& first = sockets.emplace_back(io);
    asio::local::connect_pair(first, sockets.emplace_back(io));
  }
  while (meter.next_round()) {
    bool serves = false;
    for (Socket& socket : sockets) start(socket, serves = !serves, meter.size() / pairs / 2);
    io.restart();
    io.run();
  }
}

template <int pairs>
void with_solo(Meter& meter) {
  asio::io_context io(1);
  solo::AsioLoop loop(io);
  run_pairs(meter, io, pairs, [&](Socket& socket, bool serves, int operations) {
    solo::spawn(loop, [&socket, serves, operations](solo::JobContext) {
      return play<solo::Task<>, solo::use_task>(socket, serves, operations);
    });
  });
}

/// A coroutine of Asio's can be cancelled, as every job can, only if it is given a slot.
template <int pairs, bool is_cancellable>
void with_asio(Meter& meter) {
  asio::io_context io(1);
  std::deque<asio::cancellation_signal> signals;
  run_pairs(meter, io, pairs, [&](Socket& socket, bool serves, int operations) {
    const auto slot = is_cancellable ? signals.emplace_back().slot() : asio::cancellation_slot();
    asio::co_spawn(io, play<asio::awaitable<void>, asio::use_awaitable>(socket, serves, operations),
                   asio::bind_cancellation_slot(slot, asio::detached));
  });
}

const Registration registration([] {
  add(w10, "solo", with_solo<100>);
  add(w10, "Asio", with_asio<100, false>);
  add(w10, "Asio, cancellable", with_asio<100, true>);
  add(w10_alone, "solo", with_solo<1>);
  add(w10_alone, "Asio", with_asio<1, false>);
  add(w10_alone, "Asio, cancellable", with_asio<1, true>);
});

}  // namespace
}  // namespace bench
