#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <solo/diagnostics.hpp>
#include <solo/testing.hpp>
#include <string>
#include <utility>

namespace diagnostics {

using namespace std::chrono_literals;
using solo::Task;

class Shop : public solo::Controller<std::string> {
 public:
  using Body = solo::Callback<Task<>(Context<>)>;

  explicit Shop(solo::Init init) : Controller(init, "open") {}

  solo::Job<> add(const std::string& key, Body body, bool cancellable = true) {
    return enqueue({.key = key, .cancellable = cancellable}, std::move(body));
  }
  solo::Job<> deliver(const std::string& key, Body body) {
    return vans_.enqueue({.key = key}, std::move(body));
  }
  void set(const std::string& state) { external_set_state(state); }

 private:
  solo::Lane<std::string> vans_ = pool("vans", 2);
};

using Context = Shop::Context<>;

inline Shop::Body sleeping(solo::Duration span) {
  return [span](Context) -> Task<> { co_await solo::sleep(span); };
}

/// A body that a cancellation does not shorten.
inline Shop::Body joining(solo::Duration span) {
  return [span](Context ctx) -> Task<> { co_await ctx.join(solo::sleep(span)); };
}

inline solo::Job<> start_child(const Context& ctx, const char* key, Shop::Body body) {
  solo::SoloJob<> child = ctx.child({.key = key}, std::move(body));
  ctx.start(child);
  return child;
}

/// The text with `@` in place of each `FILE:LINE` of this folder.
inline std::string without_places(std::string text) {
  for (std::size_t at = 0; (at = text.find("tests/diagnostics/")) != std::string::npos;) {
    const std::size_t start = text.rfind(' ', at) + 1;
    text.replace(start, text.find_first_not_of("0123456789", text.find(':', at) + 1) - start, "@");
  }
  return text;
}

struct Fixture : ::testing::Test {
  solo::testing::TestLoop loop;
  solo::Owned<Shop> shop = solo::make<Shop>(loop);
};

}  // namespace diagnostics
