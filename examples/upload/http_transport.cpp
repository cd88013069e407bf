#include "http_transport.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/asio/connect.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>
#include <solo/toolkit/first_of.hpp>
#include <solo/toolkit/timers.hpp>
#include <stdexcept>
#include <vector>

namespace solo_sync {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr std::uint64_t block_size = 256 << 10;
constexpr std::chrono::minutes longest_retry_after(10);

/// An error that another attempt may not meet.
struct Setback : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Disconnection : Setback {
  using Setback::Setback;
};

bool is_setback(const solo::Failed& failure) { return failure.is<Setback>(); }

/// Reads past interim responses, to the header of the final one.
solo::Task<Reply> read_reply(asio::ip::tcp::socket& socket) {
  boost::beast::flat_buffer buffer;
  for (;;) {
    http::response_parser<http::empty_body> response;
    response.skip(true);
    try {
      co_await http::async_read_header(socket, buffer, response, solo::use_task);
    } catch (const boost::system::system_error& error) {
      throw Disconnection(error.code().message());
    }
    const Reply reply(response.get());
    // After 101, no more HTTP will come.
    if (reply.status() / 100 != 1 || reply.status() == 101) co_return reply;
  }
}

/// Blocks. Returns the size of the file.
std::uint64_t open_regular(const std::filesystem::path& path, Descriptor& file) {
  file = {::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), cannot_read};
  struct stat status{};
  checked(::fstat(file.get(), &status), cannot_read);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("not a regular file or directory");
  return static_cast<std::uint64_t>(status.st_size);
}

}  // namespace

HttpTransport::HttpTransport(solo::AsioLoop& loop, std::filesystem::path source,
                             std::string_view collection, HttpSettings settings)
    : loop_(loop), source_(std::move(source)), settings_(settings) {
  const auto parsed = boost::urls::parse_absolute_uri(collection);
  if (!parsed || parsed->scheme_id() != boost::urls::scheme::http ||
      parsed->encoded_host().empty() || parsed->has_userinfo()) {
    throw std::invalid_argument(std::string(collection) + " is not http://HOST[:PORT]/COLLECTION");
  }
  collection_ = *parsed;
}

// [retry]
solo::Task<> HttpTransport::send(solo::JobContext /*ctx*/, const Entry& entry,
                                 const Progress& progress) {
  if (entry.kind == Entry::Kind::link) throw std::runtime_error("a link cannot be uploaded");
  return solo::retry({.attempts = settings_.attempts, .retry_if = is_setback},
                     [this, &entry, &progress] { return attempt(entry, progress); });
}

template <class T>
solo::Task<T> HttpTransport::in_time(solo::Task<T> step) const {
  try {
    if (auto result = co_await solo::with_timeout(settings_.timeout, step)) co_return *result;
  } catch (const boost::system::system_error& error) {
    throw Disconnection(error.code().message());
  }
  throw Setback("the server took too long");
}
// [/retry]

solo::Task<> HttpTransport::attempt(const Entry& entry, const Progress& progress) {
  // Another upload may put it off meanwhile.
  while (loop_.now() < quiet_until_) co_await solo::sleep_until(quiet_until_);

  const bool is_directory = entry.kind == Entry::Kind::directory;
  Body body{.progress = &progress};
  if (!is_directory) {
    body.size =
        co_await solo::offload([&] { return open_regular(source_ / entry.path, body.file); });
  }
  const Reply reply = co_await exchange(
      request_for(is_directory ? http::verb::mkcol : http::verb::put, entry), body);

  if (reply.is_success() && !body.is_all_out) {
    throw std::runtime_error(reply.text() + " before it had the whole file");
  }
  if (reply.is_success()) collection_is_ = Presence::there;
  // MKCOL is not allowed on what exists already.
  if (reply.is_success() || (is_directory && reply.status() == 405)) co_return;
  co_await fail_with(reply);
}

solo::Task<> HttpTransport::fail_with(Reply reply) {
  if (reply.is_temporary()) {
    if (reply.retry_after() > longest_retry_after) {
      throw std::runtime_error(reply.text() + ", and to wait for over 10 minutes");
    }
    quiet_until_ = std::max(quiet_until_, loop_.now() + reply.retry_after());
  }
  if (reply.may_mean_no_collection() && reply.retry_after() == solo::Duration::zero()) {
    if (collection_is_ == Presence::unknown) co_await look_for_collection();
    if (lacks_collection()) {
      throw std::runtime_error("there is no collection at " + std::string(collection_.buffer()));
    }
  }
  if (reply.is_temporary()) throw Setback(reply.text());
  throw std::runtime_error(reply.text());
}

solo::Task<> HttpTransport::look_for_collection() {
  const Entry root{.path = "", .kind = Entry::Kind::directory};
  Request request = request_for(http::verb::propfind, root);
  request.set("Depth", "0");
  Body none;
  Reply reply = co_await exchange(std::move(request), none);
  // Some servers, nginx among them, have only the writing half of WebDAV.
  if (reply.status() == 405 || reply.status() == 501) {
    reply = co_await exchange(request_for(http::verb::head, root), none);
  }
  if (collection_is_ != Presence::unknown || reply.is_temporary()) co_return;
  collection_is_ = reply.status() == 404 ? Presence::missing : Presence::there;
}

/// A server may answer before it has the whole request, and then stop reading or hang up.
solo::Task<Reply> HttpTransport::exchange(Request request, Body& body) {
  request.content_length(body.size);
  Socket socket = co_await connect();
  auto first = co_await solo::first_of(read_reply(socket), write_request(socket, request, body));
  co_return std::get<Reply>(std::move(first));
}

/// It ends only by throwing, when the reply is overdue.
solo::Task<> HttpTransport::write_request(Socket& socket, Request& request, Body& body) {
  body.is_all_out = body.size == 0;
  try {
    co_await in_time(http::async_write(socket, request, solo::use_task));
    co_await write_body(socket, body);
  } catch (const Disconnection&) {
    // The reader is about to get either the server's reason or the same news.
  }
  co_await solo::sleep(settings_.timeout);
  throw Setback("the server took too long");
}

HttpTransport::Request HttpTransport::request_for(http::verb method, const Entry& entry) const {
  Request request;
  request.method(method);
  request.target(std::string(url_of(entry).encoded_target()));
  request.set(http::field::host, std::string(collection_.encoded_host_and_port()));
  request.keep_alive(false);
  return request;
}

solo::Task<HttpTransport::Socket> HttpTransport::connect() {
  asio::ip::tcp::resolver resolver(loop_.get_executor());
  const std::string host = collection_.host_address();
  const std::string port = collection_.has_port() ? std::string(collection_.port()) : "80";
  const auto endpoints = co_await in_time(resolver.async_resolve(host, port, solo::use_task));
  Socket socket(loop_.get_executor());
  co_await in_time(asio::async_connect(socket, endpoints, solo::use_task));
  socket.set_option(asio::ip::tcp::no_delay(true));
  co_return socket;
}

solo::Task<> HttpTransport::write_body(Socket& socket, Body& body) {
  std::vector<char> block(std::min(body.size, block_size));
  for (std::uint64_t sent = 0; sent < body.size;) {
    const auto count = static_cast<std::size_t>(co_await solo::offload([&] {
      return checked(::read(body.file.get(), block.data(), std::min(body.size - sent, block_size)),
                     cannot_read);
    }));
    if (count == 0) throw Setback("the file shrank while it was being sent");
    // The reply to the last block may be heard before the end of its write.
    body.is_all_out = sent + count == body.size;
    sent += co_await in_time(asio::async_write(socket, asio::buffer(block, count), solo::use_task));
    co_await (*body.progress)(sent);
  }
}

boost::urls::url HttpTransport::url_of(const Entry& entry) const {
  boost::urls::url url = collection_;
  auto segments = url.segments();
  if (!segments.empty() && segments.back().empty()) segments.pop_back();
  for (const auto& name : std::filesystem::path(entry.path)) segments.push_back(name.string());
  if (entry.kind == Entry::Kind::directory) segments.push_back("");
  return url;
}

}  // namespace solo_sync
