// solo on an io_context that one thread runs.
#include <solo/asio.hpp>

#include "solo/host.hpp"

namespace bench {
namespace {

void with_asio_loop(const std::function<void(Host&)>& use) {
  asio::io_context io(1);
  solo::AsioLoop loop(io);
  Host host{loop, [&] {
              io.restart();
              io.run();
            }};
  use(host);
}

const Registration registration([] { add_host("solo on Asio", with_asio_loop); });

}  // namespace
}  // namespace bench
