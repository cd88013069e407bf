#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/url/url.hpp>
#include <chrono>
#include <filesystem>
#include <solo/asio.hpp>
#include <string_view>

#include "controller/transport.hpp"
#include "disk/posix.hpp"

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

 private:
  using Socket = boost::asio::ip::tcp::socket;

  solo::Task<> attempt(const Entry& entry, const Progress& progress);
  solo::Task<Socket> connect();
  solo::Task<> write_body(Socket& socket, const Descriptor& file, std::uint64_t size,
                          const Progress& progress);
  boost::urls::url url_of(const Entry& entry) const;
  template <class T>
  solo::Task<T> in_time(solo::Task<T> step) const;

  solo::AsioLoop& loop_;
  std::filesystem::path source_;
  boost::urls::url collection_;
  HttpSettings settings_;
};

}  // namespace solo_sync
