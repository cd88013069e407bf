#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/url/url.hpp>
#include <chrono>
#include <filesystem>
#include <solo/asio.hpp>
#include <string_view>

#include "controller/transport.hpp"
#include "disk/posix.hpp"
#include "reply.hpp"

namespace solo_sync {

struct HttpSettings {
  int attempts = 8;
  /// For each step: connecting, writing one block, reading the response.
  std::chrono::milliseconds timeout{30'000};
};

/// Sends files with PUT and directories with MKCOL. The server keeps a file only once it is whole.
class HttpTransport : public Transport {
 public:
  /// Throws unless `collection` is an `http` URL.
  HttpTransport(solo::AsioLoop& loop, std::filesystem::path source, std::string_view collection,
                HttpSettings settings);

  solo::Task<> send(solo::JobContext ctx, const Entry& entry, const Progress& progress) override;

  /// Whether the server has said that the collection does not exist, so that no entry can succeed.
  bool lacks_collection() const { return collection_is_ == Presence::missing; }

 private:
  using Socket = boost::asio::ip::tcp::socket;

  using Request = boost::beast::http::request<boost::beast::http::empty_body>;
  enum class Presence { unknown, there, missing };

  /// What follows the header of a request.
  struct Body {
    Descriptor file{};
    std::uint64_t size = 0;
    const Progress* progress = nullptr;
    bool is_all_out = false;
  };

  solo::Task<> attempt(const Entry& entry, const Progress& progress);
  solo::Task<> fail_with(Reply reply);
  solo::Task<> look_for_collection();
  solo::Task<Reply> exchange(Request request, Body& body);
  Request request_for(boost::beast::http::verb method, const Entry& entry) const;
  solo::Task<Socket> connect();
  solo::Task<> write_request(Socket& socket, Request& request, Body& body);
  solo::Task<> write_body(Socket& socket, Body& body);
  boost::urls::url url_of(const Entry& entry) const;
  template <class T>
  solo::Task<T> in_time(solo::Task<T> step) const;

  solo::AsioLoop& loop_;
  std::filesystem::path source_;
  boost::urls::url collection_;
  HttpSettings settings_;
  Presence collection_is_ = Presence::unknown;
  /// The server has asked for no requests before then.
  solo::TimePoint quiet_until_;
};

}  // namespace solo_sync
