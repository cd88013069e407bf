#pragma once

#include <asio/io_context.hpp>
#include <asio/read_until.hpp>
#include <asio/serial_port.hpp>
#include <asio/write.hpp>
#include <cstddef>
#include <cstdint>
#include <solo/asio.hpp>
#include <string>
#include <utility>

#include "link.hpp"

namespace serial {

/// Lines on a serial port. `7 MOVE 100` is answered by `7 OK` and perhaps a value, or by `7 ERR`
/// and a reason.
class SerialLink final : public Link {
 public:
  SerialLink(asio::io_context& io, std::string path) : port_(io), path_(std::move(path)) {}

  void open() override {
    asio::error_code ignored;
    port_.close(ignored);
    unread_.clear();
    port_.open(path_);
    port_.set_option(asio::serial_port::baud_rate(115'200));
  }

  solo::Task<std::string> ask(std::string command) override {
    const std::string tag = std::to_string(++requests_) + ' ';
    // The first newline ends a request that a cancellation cut short.
    const std::string request = '\n' + tag + command + '\n';
    co_await asio::async_write(port_, asio::buffer(request), solo::use_task);
    std::string reply;
    while (!reply.starts_with(tag)) reply = co_await read_line();
    reply.erase(0, tag.size());
    if (reply == "OK") co_return "";
    if (reply.starts_with("OK ")) co_return reply.substr(3);
    if (reply.starts_with("ERR ")) throw Refused(reply.substr(4));
    throw std::runtime_error("the device's reply makes no sense: " + reply);
  }

 private:
  static constexpr std::size_t max_line = 256;

  /// What a cancelled read has taken stays in `unread_`.
  solo::Task<std::string> read_line() {
    const auto buffer = asio::dynamic_buffer(unread_, max_line);
    const std::size_t size = co_await asio::async_read_until(port_, buffer, '\n', solo::use_task);
    std::string line = unread_.substr(0, size - 1);
    unread_.erase(0, size);
    co_return line;
  }

  asio::serial_port port_;
  std::string path_;
  std::string unread_;
  std::uint64_t requests_ = 0;
};

}  // namespace serial
