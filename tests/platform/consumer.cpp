// A program as a user writes one, with its types in an anonymous namespace. It is compiled with
// strict warnings, and with solo's headers not marked as the system's.

#include <chrono>
#include <iostream>
#include <solo/diagnostics.hpp>
#include <solo/solo.hpp>
#include <solo/testing.hpp>
#include <string>
#include <variant>

#include "consumer.hpp"

namespace {

using namespace std::chrono_literals;
using solo::Task;

enum class Op { open, save };

struct Closed {};
struct Open {
  bool operator==(const Open&) const = default;
  int size = 0;
};
struct File {
  std::string name;
};

Task<File> open_file() {
  co_await solo::sleep(1ms);
  co_return File{"notes"};
}

solo::Stream<Open> sizes() {
  for (int size = 0; size < 3; ++size) co_yield Open{size};
}

class Editor : public solo::Controller<std::variant<Closed, Open>> {
 public:
  explicit Editor(solo::Init init) : Controller(init, Open{}) {}

  solo::Job<Open> open() {
    return enqueue(
        {.key = Op::open, .policy = solo::Policy::restart}, [](Context<Open> ctx) -> Task<Open> {
          const File& file = co_await ctx.join(open_file(), solo::dispose([](File&) {}));
          const int size = co_await ctx.join([&] { return static_cast<int>(file.name.size()); });
          co_await ctx.join([]() -> Task<> { co_await solo::yield(); });
          co_await ctx.until([](const Open& now) { return now.size >= 0; });
          ctx.update([&](Open& now) { now.size = size; });
          co_return Open{size};
        });
  }

  solo::Job<> save() {
    return enqueue({.key = Op::save}, [](Context<> ctx) -> Task<> {
      const auto file = co_await solo::with_timeout(1s, open_file());
      co_await ctx.offload([&] { return file->name.size(); });
      co_await ctx.nursery([](solo::Nursery nursery) -> Task<> {
        co_await nursery.start([]() -> Task<> { co_await open_file(); });
      });
      auto stream = sizes();
      for (;;) {
        const auto next = co_await stream.next();
        if (!next) break;
        ctx.emit(*next);
      }
    });
  }
};

Task<> pass_on(solo::Channel<File> files) {
  const File file = co_await open_file();
  co_await files.send(file);
  co_await solo::first_of(files.receive(), solo::sleep(1s));
}

}  // namespace

int main() {
  solo::EventLoop loop;
  const auto editor = solo::make<Editor>(loop);
  const auto opened = editor->open();
  loop.run(editor->save());
  loop.run(pass_on({}));
  loop.run(solo::spawn(loop, [](solo::JobContext ctx) { return lend_lambdas(ctx, 0); }));
  std::cout << *opened.outcome() << opened.remote().get().size << to_string(solo::live_jobs(loop));
}
