// The server of examples/chat on plain asio::awaitable, with the same protocol and limits.
#include <utility>  // Boost 1.81 needs it first under g++ 12.

#include <algorithm>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/experimental/channel.hpp>
#include <boost/asio/experimental/concurrent_channel.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <csignal>
#include <map>
#include <memory>
#include <thread>

#include "settings.hpp"

namespace chat {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using namespace asio::experimental::awaitable_operators;
using namespace std::chrono_literals;
using asio::awaitable;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Socket = asio::ip::tcp::socket;
using WebSocket = websocket::stream<Socket, false>;

constexpr auto or_error = asio::as_tuple(asio::use_awaitable);

void rethrow(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
}

struct Post {
  std::string room;
  std::string text;
};
using Message = std::shared_ptr<const Post>;

class Shard {
 public:
  Shard(asio::io_context& io, const Settings& settings, Acceptor acceptor, std::size_t places)
      : io_(io), settings_(settings), acceptor_(std::move(acceptor)), places_(places) {}

  void start(Shard& peer) {
    peer_ = &peer;
    asio::co_spawn(io_, accept(), rethrow);
    asio::co_spawn(io_, relay(), rethrow);
  }

  void stop() {
    acceptor_.close();
    vacancy_.cancel();
    while (inbox_.try_receive([this](error_code, const Message& last) { deliver(last); })) continue;
    inbox_.close();
    inbox_.cancel();
    // Closing a channel would drop its messages, so an empty one marks the end.
    for (const auto& [room, member] : members_) member->send(nullptr);
    if (taken_ == 0) return;
    deadline_.expires_after(settings_.grace);
    deadline_.async_wait([this](error_code error) {
      if (!error) io_.stop();
    });
  }

 private:
  struct Member {
    void send(const Message& message) {
      if (!outbox.try_send(error_code(), message)) client.next_layer().close();  // It is too slow.
    }

    WebSocket& client;
    asio::experimental::channel<void(error_code, Message)> outbox;
  };

  awaitable<void> accept() {
    while (acceptor_.is_open()) {
      if (taken_ == places_) {
        vacancy_.expires_at(Clock::time_point::max());
        co_await vacancy_.async_wait(or_error);
        continue;
      }
      auto [error, socket] = co_await acceptor_.async_accept(or_error);
      if (!error) {
        ++taken_;
        asio::co_spawn(io_, serve(WebSocket(std::move(socket))),
                       [this](std::exception_ptr failure) {
                         vacancy_.cancel();
                         if (--taken_ == 0) deadline_.cancel();
                         rethrow(failure);
                       });
      } else if (acceptor_.is_open()) {
        vacancy_.expires_after(100ms);
        co_await vacancy_.async_wait(or_error);
      }
    }
  }

  awaitable<void> relay() {
    for (;;) {
      const auto [error, message] = co_await inbox_.async_receive(or_error);
      if (error) co_return;
      deliver(message);
      while (inbox_.try_receive([this](error_code, const Message& next) { deliver(next); }))
        continue;
    }
  }

  void deliver(const Message& message) {
    for (auto [at, end] = members_.equal_range(message->room); at != end; ++at) {
      at->second->send(message);
    }
  }

  awaitable<void> serve(WebSocket client) {
    asio::steady_timer timer(io_, settings_.heartbeat);
    const auto greeting = co_await (greet(client) || timer.async_wait(or_error));
    const auto* const room = std::get_if<0>(&greeting);
    if (room == nullptr || room->empty() || !acceptor_.is_open()) co_return;
    Member member{client, {io_, max_unread}};
    const auto seat = members_.emplace(*room, &member);
    co_await (read(client, *room, timer) || write(member));
    members_.erase(seat);
  }

  awaitable<std::string> greet(WebSocket& client) const {
    error_code ignored;
    client.next_layer().set_option(asio::ip::tcp::no_delay(true), ignored);
    client.set_option(
        websocket::stream_base::timeout{settings_.heartbeat, 2 * settings_.heartbeat, true});
    client.read_message_max(max_message_size);
    boost::beast::flat_buffer buffer;
    http::request<http::empty_body> request;
    auto [error, size] = co_await http::async_read(client.next_layer(), buffer, request, or_error);
    if (!error) std::tie(error) = co_await client.async_accept(request, or_error);
    co_return error ? std::string() : std::string(request.target());
  }

  awaitable<void> read(WebSocket& client, const std::string& room, asio::steady_timer& timer) {
    const Clock::duration interval = Clock::duration(1s) / settings_.rate;
    Clock::time_point paid_until;
    for (;;) {
      std::string text;
      auto buffer = asio::dynamic_buffer(text);
      const auto [error, size] = co_await client.async_read(buffer, or_error);
      if (error || !client.got_text()) co_return;
      const Clock::time_point now = Clock::now();
      paid_until = std::max(paid_until, now) + interval;
      if (paid_until - 1s > now) {
        timer.expires_at(paid_until - 1s);
        if (std::get<0>(co_await timer.async_wait(or_error))) co_return;
      }
      const Message message = std::make_shared<Post>(Post{room, std::move(text)});
      deliver(message);
      if (peer_->inbox_.try_send(error_code(), message)) continue;
      co_await peer_->inbox_.async_send(error_code(), message, or_error);
    }
  }

  static awaitable<void> write(Member& member) {
    for (;;) {
      const auto [closed, message] = co_await member.outbox.async_receive(or_error);
      if (closed) co_return;
      if (!message) break;
      const auto text = asio::buffer(message->text);
      const auto [error, size] = co_await member.client.async_write(text, or_error);
      if (error) co_return;
    }
    co_await member.client.async_close(websocket::close_code::going_away, or_error);
  }

  asio::io_context& io_;
  const Settings settings_;
  Acceptor acceptor_;
  const std::size_t places_;
  std::size_t taken_ = 0;
  asio::steady_timer vacancy_{io_};
  asio::steady_timer deadline_{io_};
  std::multimap<std::string, Member*> members_;
  asio::experimental::concurrent_channel<void(error_code, Message)> inbox_{io_, max_in_transit};
  Shard* peer_ = nullptr;
};

void serve(const Settings& settings) {
  asio::io_context io(1);
  asio::io_context other_io(1);
  asio::signal_set signals(io, SIGINT, SIGTERM);
  auto acceptors = listen_on(settings.port, io, other_io);
  Shard one(io, settings, std::move(acceptors[0]), settings.places_on(0));
  Shard other(other_io, settings, std::move(acceptors[1]), settings.places_on(1));
  one.start(other);
  other.start(one);
  signals.async_wait([&](auto /*error*/, int /*signal*/) {
    one.stop();
    asio::post(other_io, [&] { other.stop(); });
  });
  const std::jthread second([&] { other_io.run(); });
  io.run();
}

}  // namespace
}  // namespace chat

int main(int argc, char** argv) { return chat::run_server(argc, argv, chat::serve); }
