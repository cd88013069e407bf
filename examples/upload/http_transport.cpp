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
#include <stdexcept>
#include <vector>

namespace solo_sync {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr std::uint64_t block_size = 256 << 10;

/// An error that another attempt may not meet.
struct Setback : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_setback(const solo::Failed& failure) { return failure.is<Setback>(); }

void check_response(const http::response_header<>& response, bool is_directory) {
  const unsigned status = response.result_int();
  // MKCOL is not allowed on what exists already.
  if (status / 100 == 2 || (is_directory && status == 405)) return;
  const std::string message =
      "the server answered " + std::to_string(status) + ' ' + std::string(response.reason());
  // 409 says that the parent, which another job is making, is not there yet.
  if (status >= 500 || status == 408 || status == 409 || status == 429) throw Setback(message);
  throw std::runtime_error(message);
}

/// Blocks. Returns the size of the file.
std::uint64_t open_regular(const std::filesystem::path& path, Descriptor& file) {
  file = {::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "cannot read"};
  struct stat status{};
  checked(::fstat(file.get(), &status), "cannot read");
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
    throw Setback(error.code().message());
  }
  throw Setback("the server took too long");
}
// [/retry]

solo::Task<> HttpTransport::attempt(const Entry& entry, const Progress& progress) {
  const bool is_directory = entry.kind == Entry::Kind::directory;
  Descriptor file;
  std::uint64_t size = 0;
  if (!is_directory) {
    size = co_await solo::offload([&] { return open_regular(source_ / entry.path, file); });
  }

  http::request<http::empty_body> request;
  request.method(is_directory ? http::verb::mkcol : http::verb::put);
  request.target(std::string(url_of(entry).encoded_target()));
  request.set(http::field::host, std::string(collection_.encoded_host_and_port()));
  request.content_length(size);
  request.keep_alive(false);

  Socket socket = co_await connect();
  co_await in_time(http::async_write(socket, request, solo::use_task));
  co_await write_body(socket, file, size, progress);

  boost::beast::flat_buffer buffer;
  http::response_parser<http::empty_body> response;
  response.skip(true);
  co_await in_time(http::async_read_header(socket, buffer, response, solo::use_task));
  check_response(response.get(), is_directory);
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

solo::Task<> HttpTransport::write_body(Socket& socket, const Descriptor& file, std::uint64_t size,
                                       const Progress& progress) {
  std::vector<char> block(std::min(size, block_size));
  for (std::uint64_t sent = 0; sent < size;) {
    const auto count = static_cast<std::size_t>(co_await solo::offload([&] {
      return checked(::read(file.get(), block.data(), std::min(size - sent, block_size)),
                     "cannot read");
    }));
    if (count == 0) throw Setback("the file shrank while it was being sent");
    sent += co_await in_time(asio::async_write(socket, asio::buffer(block, count), solo::use_task));
    co_await progress(sent);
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
