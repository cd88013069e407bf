// The loop keeps the runtime and Node.js running exactly while it has something left.
#ifdef __EMSCRIPTEN__

#include <chrono>
#include <cstdio>
#include <solo/web.hpp>
#include <thread>

using namespace std::chrono_literals;

namespace {

struct Program {
  ~Program() { std::puts(loop.is_idle() ? "the loop ends" : "the loop is cut short"); }
  solo::WebLoop loop;
};

void answer_later(const solo::Completer<int>& reply) {
  std::thread([reply] {
    std::this_thread::sleep_for(50ms);
    reply(7);
  }).detach();
}

}  // namespace

int main() {
  static Program program;
  const auto parked = solo::spawn(program.loop, [](solo::JobContext) -> solo::Task<> {
    co_await solo::sleep(24h * 365);
    std::puts("woke a year early");
  });
  solo::spawn(program.loop, [parked](solo::JobContext) -> solo::Task<> {
    co_await solo::sleep(20ms);
    std::puts("slept");
    parked.cancel();
    std::printf("heard %d\n", co_await solo::from_callback<int>(answer_later));
  });
  std::puts("main returns");
}

#endif
