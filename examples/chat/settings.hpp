// The chat server's limits, its command line and its listening socket.
#pragma once

#include <getopt.h>
#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace chat {

/// In bytes. A client that sends a longer message is closed with the code 1009.
inline constexpr std::size_t max_message_size = 4096;
/// A client that falls this many messages behind is dropped.
inline constexpr std::size_t max_unread = 1024;
/// The messages on their way to a thread, past which the other thread's clients wait.
inline constexpr std::size_t max_in_transit = 256;

struct Settings {
  int port = 8080;
  /// For both threads together.
  int connections = 1000;
  /// Messages a second from one client.
  int rate = 20;
  /// A silent client is pinged after this long, and dropped after twice as long.
  std::chrono::milliseconds heartbeat{15'000};
  /// How long the clients have to leave after a signal.
  std::chrono::milliseconds grace{5000};

  /// The share of `connections` of the thread 0 or 1.
  std::size_t places_on(int thread) const {
    return static_cast<std::size_t>((connections + thread) / 2);
  }
};

inline int number_between(int least, int most, std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= least && number <= most) return number;
  throw std::invalid_argument(std::string(text) + " is not a whole number from " +
                              std::to_string(least) + " to " + std::to_string(most));
}

/// Throws `std::invalid_argument`.
inline Settings read_settings(int argc, char** argv) {
  constexpr const char* usage =
      "usage: solo-chat [--port N] [--connections N] [--rate N] [--heartbeat MS] [--grace MS]";
  constexpr std::array<option, 6> options{{{"port", required_argument, nullptr, 'p'},
                                           {"connections", required_argument, nullptr, 'c'},
                                           {"rate", required_argument, nullptr, 'r'},
                                           {"heartbeat", required_argument, nullptr, 'h'},
                                           {"grace", required_argument, nullptr, 'g'},
                                           {}}};
  constexpr int most = 100'000'000;
  Settings settings;
  for (int found = 0; (found = ::getopt_long(argc, argv, "", options.data(), nullptr)) != -1;) {
    using std::chrono::milliseconds;
    switch (found) {
      case 'p':
        settings.port = number_between(0, 65535, optarg);
        break;
      case 'c':
        settings.connections = number_between(2, most, optarg);
        break;
      case 'r':
        settings.rate = number_between(1, most, optarg);
        break;
      case 'h':
        settings.heartbeat = milliseconds(number_between(1, most, optarg));
        break;
      case 'g':
        settings.grace = milliseconds(number_between(0, most, optarg));
        break;
      default:
        throw std::invalid_argument(usage);
    }
  }
  if (optind != argc) throw std::invalid_argument(usage);
  return settings;
}

using Acceptor = boost::asio::ip::tcp::acceptor;

/// One socket on the loopback address, which both contexts accept from.
inline std::array<Acceptor, 2> listen_on(int port, boost::asio::io_context& first,
                                         boost::asio::io_context& second) {
  namespace ip = boost::asio::ip;
  Acceptor one(first, {ip::address_v4::loopback(), static_cast<ip::port_type>(port)});
  Acceptor other(second, ip::tcp::v4(), ::dup(one.native_handle()));
  std::cout << "listening on ws://" << one.local_endpoint() << std::endl;
  return {std::move(one), std::move(other)};
}

/// Runs `serve`, and gives the exit status.
inline int run_server(int argc, char** argv, void (*serve)(const Settings&)) {
  try {
    serve(read_settings(argc, argv));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace chat
