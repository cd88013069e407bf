// Counts primes on a page's own thread. Typing another limit restarts the count, and the page stays
// responsive meanwhile.
#ifdef __EMSCRIPTEN__

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <solo/web.hpp>
#include <string>

namespace {

bool is_prime(int number) {
  for (int divisor = 2; divisor <= number / divisor; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number > 1;
}

struct Count {
  int limit = 0;
  int tried = 0;
  int primes = 0;
};

// [controller]
class Primes : public solo::Controller<Count> {
 public:
  explicit Primes(solo::Init init) : Controller(init, Count{}) {}

  void count(int limit) {
    enqueue({.key = "count", .policy = solo::Policy::restart},
            [limit](Context<> ctx) -> solo::Task<> {
              Count count{.limit = limit};
              while (count.tried < limit) {
                if (is_prime(count.tried++)) ++count.primes;
                if (count.tried % 20'000 == 0) ctx.emit(count);
                if (count.tried % 100 == 0) co_await solo::yield();
              }
              ctx.emit(count);
            });
  }
};
// [/controller]

void draw(const Count& count) {
  const auto element = [](const std::string& id) {
    return emscripten::val::global("document").call<emscripten::val>("getElementById", id);
  };
  const bool is_over = count.tried == count.limit;
  element("progress").set("value", is_over ? 1.0 : 1.0 * count.tried / count.limit);
  element("status").set("textContent", std::to_string(count.primes) + (is_over ? "" : " so far"));
}

// [page]
struct Page {
  solo::WebLoop loop;
  solo::Owned<Primes> primes = solo::make<Primes>(loop);
  solo::Subscription drawing = primes->subscribe(draw);
};

void count_primes(int limit) {
  static Page page;
  page.primes->count(limit);
}

EMSCRIPTEN_BINDINGS(primes) { emscripten::function("count_primes", &count_primes); }
// [/page]

}  // namespace

#endif
