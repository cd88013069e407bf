// The same program on Asio.
#include <utility>  // Asio 1.22 needs it first under g++ 12.

#include <asio.hpp>

#include <cstdio>

asio::awaitable<void> greet() {
  asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::milliseconds(1));
  co_await timer.async_wait(asio::use_awaitable);
  std::puts("hello");
}

int main() {
  asio::io_context io;
  asio::co_spawn(io, greet(), asio::detached);
  io.run();
}
