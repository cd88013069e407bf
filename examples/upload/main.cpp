#include <getopt.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <charconv>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "http_transport.hpp"
#include "terminal/session.hpp"

namespace solo_sync {
namespace {

constexpr const char* usage =
    "usage: solo-upload [--attempts N] [--timeout MS] SRC http://HOST[:PORT]/COLLECTION\n"
    "p pauses and resumes, and Ctrl-C stops. The exit status is 1 if a file failed.\n";

constexpr std::size_t uploads_in_flight = 4;

int positive_number(std::string_view text) {
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number <= 0) {
    throw std::invalid_argument(std::string(text) + " is not a positive whole number");
  }
  return number;
}

/// The first file that finds it missing says so, and the rest are cancelled.
solo::Subscription give_up_without_collection(SyncController& sync, const HttpTransport& server) {
  return sync.subscribe([&](const State& state) {
    const bool has_failed = state.changed && state.changed->phase == Phase::failed;
    if (has_failed && server.lacks_collection()) sync.cancel_all();
  });
}

Ending upload(const char* source, const char* collection, HttpSettings settings) {
  // [main]
  boost::asio::io_context io;
  solo::AsioLoop loop(io);
  auto transport = std::make_unique<HttpTransport>(loop, source, collection, settings);
  const HttpTransport& server = *transport;
  Session session(loop, source, std::move(transport), uploads_in_flight);
  const auto subscription = give_up_without_collection(session.controller(), server);
  io.run();  // Returns when the loop has nothing left to do.
  // [/main]
  return session.conclude();
}

Ending run(int argc, char** argv) {
  constexpr std::array<option, 4> options{{{"attempts", required_argument, nullptr, 'a'},
                                           {"timeout", required_argument, nullptr, 't'},
                                           {"help", no_argument, nullptr, 'h'},
                                           {}}};
  HttpSettings settings;
  for (int found = 0; (found = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (found == 'a') {
      settings.attempts = positive_number(optarg);
    } else if (found == 't') {
      settings.timeout = std::chrono::milliseconds(positive_number(optarg));
    } else {
      return show_usage(usage, found == 'h');
    }
  }
  if (argc - optind != 2) return show_usage(usage, false);
  return upload(argv[optind], argv[optind + 1], settings);
}

}  // namespace
}  // namespace solo_sync

int main(int argc, char** argv) {
  return solo_sync::exit_status_of([&] { return solo_sync::run(argc, argv); });
}
