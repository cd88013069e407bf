// The smallest useful program, for comparing compile times: one job waits, then greets.
#include <cstdio>
#include <solo/solo.hpp>

class Greeter : public solo::Controller<int> {
 public:
  explicit Greeter(solo::Init init) : Controller(init, 0) {}

  solo::Job<void> greet() {
    return enqueue([](Context<>) -> solo::Task<> {
      co_await solo::sleep(std::chrono::milliseconds(1));
      std::puts("hello");
    });
  }
};

int main() {
  solo::EventLoop loop;
  auto greeter = solo::make<Greeter>(loop);
  loop.run(greeter->greet());
}
