// The clients of the chat benchmark. In each room one member sends the time, and sends again once
// every member has read it. It prints one row of figures.
#include <utility>  // Boost 1.81 needs it first under g++ 12.

#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <cstdio>
#include <deque>
#include <fstream>
#include <string>
#include <vector>

#include "settings.hpp"

namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using Clock = std::chrono::steady_clock;
using WebSocket = boost::beast::websocket::stream<asio::ip::tcp::socket, false>;

constexpr int room_size = 10;
constexpr std::size_t message_size = 64;

double resident_bytes(pid_t process) {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> size >> resident;
  return resident * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

double processor_seconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("the server has gone");
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

struct Room {
  void speak() {
    std::string text = std::to_string(Clock::now().time_since_epoch().count());
    text.resize(message_size, ' ');
    unread = room_size;
    members.front().write(asio::buffer(text));
  }

  std::deque<WebSocket> members;
  int unread = 0;
};

asio::awaitable<void> hear(WebSocket& member, Room& room, std::vector<Clock::duration>& delays) {
  for (boost::beast::flat_buffer buffer;; buffer.clear()) {
    co_await member.async_read(buffer, use_awaitable);
    const Clock::duration sent(std::stoll(boost::beast::buffers_to_string(buffer.data())));
    delays.push_back(Clock::now().time_since_epoch() - sent);
    if (--room.unread == 0) room.speak();
  }
}

void measure(pid_t server, int port, int connections, std::chrono::seconds span) {
  asio::io_context io(1);
  const asio::ip::tcp::endpoint address(asio::ip::address_v4::loopback(),
                                        static_cast<asio::ip::port_type>(port));
  const double bytes_before = resident_bytes(server);
  std::vector<Clock::duration> delays;
  std::deque<Room> rooms;
  for (int i = 0; i < connections / room_size; ++i) {
    Room& room = rooms.emplace_back();
    for (int j = 0; j < room_size; ++j) {
      WebSocket& member = room.members.emplace_back(io);
      member.next_layer().connect(address);
      member.next_layer().set_option(asio::ip::tcp::no_delay(true));
      member.handshake("localhost", std::string("/").append(std::to_string(i)));
      asio::co_spawn(io, hear(member, room, delays),
                     [](const std::exception_ptr& error) { std::rethrow_exception(error); });
    }
  }
  // The server seats a client just after its handshake.
  io.run_for(std::chrono::milliseconds(200));
  for (Room& room : rooms) room.speak();
  io.run_for(std::chrono::seconds(1));

  delays.clear();
  const double seconds_before = processor_seconds(server);
  io.run_for(span);
  const double seconds = processor_seconds(server) - seconds_before;
  if (delays.empty()) throw std::runtime_error("no message arrived");

  const auto count = static_cast<double>(delays.size());
  const auto slow = delays.begin() + static_cast<std::ptrdiff_t>(count * 0.99);
  std::nth_element(delays.begin(), slow, delays.end());
  std::printf(
      "%.0f | %.1f | %.2f | %.0f |\n", count / static_cast<double>(span.count()),
      std::chrono::duration<double, std::milli>(*slow).count(), seconds / count * 1e6,
      (resident_bytes(server) - bytes_before) / static_cast<double>(rooms.size() * room_size));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5)
      throw std::invalid_argument("usage: solo-bench-chat-load PID PORT CONNECTIONS SECONDS");
    constexpr int most = 100'000'000;
    measure(chat::number_between(1, most, argv[1]), chat::number_between(1, 65535, argv[2]),
            chat::number_between(room_size, most, argv[3]),
            std::chrono::seconds(chat::number_between(1, most, argv[4])));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
