// Chat rooms on WebSockets, served by two threads. README.md has the protocol and the limits.
#include <utility>  // Boost 1.81 needs it first under g++ 12.

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <csignal>
#include <map>
#include <memory>
#include <solo/asio.hpp>
#include <thread>

#include "settings.hpp"

namespace chat {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using namespace std::chrono_literals;
using solo::Task;
using Socket = asio::ip::tcp::socket;
using WebSocket = websocket::stream<Socket, false>;

/// A client that goes away is no reason to throw.
constexpr auto or_error = asio::as_tuple(solo::use_task);

struct Post {
  std::string room;
  std::string text;
};
using Message = std::shared_ptr<const Post>;

/// The clients of one thread. A room has members on both, so each message goes to the peer too.
class Shard : public solo::Controller<std::monostate> {
 public:
  Shard(solo::Init init, const Settings& settings, Acceptor acceptor, std::size_t places)
      : Controller(init, {}),
        settings_(settings),
        acceptor_(std::move(acceptor)),
        places_(places) {}

  void start(Shard& peer) {
    peer_ = peer.inbox_.remote(peer.loop());
    enqueue([this](Context<> ctx) { return accept(ctx); });
  }

  // [stop]
  void stop() {
    acceptor_.close();
    inbox_.close();  // The relay then closes each client's outbox.
    close(solo::CloseMode::drain, settings_.grace);
  }
  // [/stop]

 private:
  struct Member {
    solo::AnyJob job;
    solo::Channel<Message> outbox{max_unread};
  };

  // [accept]
  Task<> accept(solo::JobContext ctx) {
    co_await ctx.nursery([this](solo::Nursery clients) -> Task<> {
      clients.start([this](solo::JobContext) { return relay(); });
      while (acceptor_.is_open()) {
        solo::Permit place = co_await places_.acquire();
        auto [error, socket] = co_await acceptor_.async_accept(or_error);
        if (!error) {
          clients.start([this, client = std::move(socket),
                         held = std::move(place)](solo::JobContext child) mutable {
            return serve(child, WebSocket(std::move(client)), std::move(held));
          });
        } else if (acceptor_.is_open()) {
          co_await solo::sleep(100ms);  // Out of descriptors, most likely.
        }
      }
    });
  }
  // [/accept]

  Task<> relay() {
    while (const auto message = co_await inbox_.receive()) deliver(*message);
    for (const auto& [room, member] : members_) member.outbox.close();
  }

  void deliver(const Message& message) {
    for (auto [at, end] = members_.equal_range(message->room); at != end; ++at) {
      const auto& [job, outbox] = at->second;
      if (!outbox.try_send(message) && !outbox.is_closed()) job.cancel();  // It is too slow.
    }
  }

  // [serve]
  Task<> serve(solo::JobContext ctx, WebSocket client, solo::Permit /*place*/) {
    const auto room = co_await solo::with_timeout(settings_.heartbeat, greet(client));
    if (!room || room->empty() || is_closed()) co_return;
    const auto seat = members_.emplace(*room, Member{ctx.job()});
    ctx.on_dispose([this, seat] { members_.erase(seat); });
    co_await solo::first_of(read(client, *room), write(client, seat->second.outbox));
  }
  // [/serve]

  /// Gives the room, which is the request's path, or nothing if the handshake fails.
  Task<std::string> greet(WebSocket& client) const {
    boost::system::error_code ignored;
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

  // [read]
  Task<> read(WebSocket& client, const std::string& room) {
    const solo::RateLimiter limiter(settings_.rate, 1s);
    for (;;) {
      std::string text;
      auto buffer = asio::dynamic_buffer(text);
      const auto [error, size] = co_await client.async_read(buffer, or_error);
      if (error || !client.got_text()) co_return;
      co_await limiter.acquire();
      const Message message = std::make_shared<Post>(Post{room, std::move(text)});
      deliver(message);
      co_await peer_.async_send(message);
    }
  }
  // [/read]

  static Task<> write(WebSocket& client, const solo::Channel<Message>& outbox) {
    while (const auto message = co_await outbox.receive()) {
      const auto text = asio::buffer((*message)->text);
      const auto [error, size] = co_await client.async_write(text, or_error);
      if (error) co_return;
    }
    co_await client.async_close(websocket::close_code::going_away, or_error);
  }

  const Settings settings_;
  Acceptor acceptor_;
  solo::Semaphore places_;
  std::multimap<std::string, Member> members_;
  solo::Channel<Message> inbox_{max_in_transit};
  solo::Sender<Message> peer_;
};

void serve(const Settings& settings) {
  asio::io_context io(1);
  asio::io_context other_io(1);
  asio::signal_set signals(io, SIGINT, SIGTERM);
  auto acceptors = listen_on(settings.port, io, other_io);
  solo::AsioLoop loop(io);
  solo::AsioLoop other_loop(other_io);
  const auto one =
      solo::make<Shard>(loop, settings, std::move(acceptors[0]), settings.places_on(0));
  const auto other =
      solo::make<Shard>(other_loop, settings, std::move(acceptors[1]), settings.places_on(1));
  one->start(*other);
  other->start(*one);
  signals.async_wait([&, remote = other.remote()](auto /*error*/, int /*signal*/) {
    one->stop();
    remote.call(&Shard::stop);
  });
  const std::jthread second([&] { other_io.run(); });
  io.run();
}

}  // namespace
}  // namespace chat

int main(int argc, char** argv) { return chat::run_server(argc, argv, chat::serve); }
