#include <array>
#include <chrono>
#include <string>

#include "samples.hpp"

using namespace std::chrono_literals;
using solo::Task;

struct Loaded {
  std::string text;
};
struct Point {
  int x;
  int y;
};
struct User {
  std::string name() const;
};

Task<std::string> fetch();
Task<int> count();
Task<> store(Loaded loaded = {});
Loaded load();
template <class... Values>
Task<> send(Values... values) {
  co_return use(values...);
}

Task<> destroyed_twice(std::string text, bool is_cached) {
  // [destroyed]
  use(Loaded{co_await fetch()});  // warning: this aggregate owns twice
  std::string fetched = co_await fetch();
  use(Loaded{fetched});
  // [/destroyed]
  const Loaded named{co_await fetch()};            // warning: this aggregate owns twice
  co_await store({text});                          // warning: this aggregate owns twice
  co_await store(Loaded(text));                    // warning: this aggregate owns twice
  co_await store();                                // warning: this aggregate owns twice
  co_await send(std::array{text, text});           // warning: this aggregate owns twice
  use(Loaded{text}, co_await count());             // warning: this aggregate owns twice
  co_await send([text] {});                        // warning: this lambda owns twice
  const auto later = [got = co_await fetch()] {};  // warning: this lambda owns twice
  co_await send(is_cached ? text : "none");        // warning: both arms
  co_await (is_cached ? send() : store(named));    // warning: both arms
  const std::string chosen = is_cached ? text : co_await fetch();  // warning: both arms
}

solo::Stream<std::string> yielded(std::string text) {
  co_yield text.empty() ? "none" : text;  // warning: both arms
}

Task<Loaded> destroyed_once(std::string text, std::string other, bool is_cached) {
  const Loaded named{text};
  co_await store(named);
  co_await store(load());
  co_await send(Point{co_await count(), 1}, [&text] { use(text); }, text + "!");
  co_await send(is_cached ? text : other);
  co_await solo::sleep(is_cached ? 1s : 2s);
  co_return Loaded{text};
}

Task<int> not_skipped(const User* user, bool is_open) {
  // [eager]
  while (is_open && co_await count() > 0) use(user);  // warning: should skip
  while (is_open) {
    if (co_await count() == 0) break;
    use(user);
  }
  // [/eager]
  co_await send(user != nullptr ? user->name().size() : 0);  // warning: should skip
  use(is_open || co_await count() > 0);                      // warning: should skip
  if (co_await count() > 0 || user->name().empty()) use();   // warning: should skip
  if (is_open ? 1 : co_await count()) use();                 // warning: should skip
  int total = 0;
  total += is_open ? 1 : co_await count();       // warning: should skip
  co_return is_open ? total : co_await count();  // warning: should skip
}

Task<int> skipped(const User* user, bool is_open) {
  if (is_open && co_await count() > 0) use();
  const bool has_more = !(is_open || co_await count() > 0);
  int total = is_open ? 1 : has_more ? 2 : co_await count();
  total = is_open ? co_await count() : static_cast<int>(user->name().size());
  co_await send(is_open && has_more, is_open ? total : 0);
  co_return co_await count() > 0 ? total : 0;
}
