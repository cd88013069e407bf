#include <solo/solo.hpp>

class Counter : public solo::Controller<int> {
 public:
  explicit Counter(solo::Init init) : Controller(init, 40) {}

  solo::Job<int> add(int amount) {
    return enqueue([amount](Context<> ctx) -> solo::Task<int> {
      co_await solo::yield();
      ctx.emit(*ctx.state() + amount);
      co_return *ctx.state();
    });
  }
};

int main() {
  solo::EventLoop loop;
  auto counter = solo::make<Counter>(loop);
  return loop.run(counter->add(2)) == 42 ? 0 : 1;
}
