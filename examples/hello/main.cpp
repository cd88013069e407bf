// The controller of the README.
#include <chrono>
#include <iostream>
#include <solo/solo.hpp>
#include <variant>

using namespace std::chrono_literals;

// [controller]
struct Offline {};
struct Ready {
  int position = 0;
};

class Player : public solo::Controller<std::variant<Offline, Ready>> {
 public:
  explicit Player(solo::Init init) : Controller(init, Ready{}) {}

  // Only the newest seek counts, and it runs only while the state is Ready.
  solo::Job<> seek(int target) {
    return enqueue({.key = "seek", .policy = solo::Policy::restart},
                   [target](Context<Ready> ctx) -> solo::Task<> {
                     co_await solo::sleep(20ms);  // A cancelled job stops here.
                     ctx.emit(Ready{target});
                   });
  }
  void unplug() { external_set_state(Offline{}); }  // Cancels every job that needs Ready.
};

int main() {
  solo::EventLoop loop;
  auto player = solo::make<Player>(loop);
  auto first = player->seek(30);
  loop.run(player->seek(90));
  std::cout << "at " << std::get<Ready>(*player->current_state()).position << '\n'  // at 90
            << *first.outcome() << '\n';  // Cancelled(replaced)
}
// [/controller]
