#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "job/fixture.hpp"
#include "solo/solo.hpp"

namespace waits_fixture {

using namespace job_fixture;

inline std::string text_of(int value) { return std::to_string(value); }
inline std::string text_of(bool value) { return value ? "yes" : "no"; }
inline std::string text_of(std::monostate /*nothing*/) { return "done"; }
inline std::string text_of(const Permit& /*permit*/) { return "permit"; }
template <class T>
std::string text_of(const std::optional<T>& value) {
  return value ? text_of(*value) : "none";
}
/// `POSITION:VALUE`.
template <class... T>
std::string text_of(const std::variant<T...>& value) {
  return std::to_string(value.index()) + ":" +
         std::visit([](const auto& held) { return text_of(held); }, value);
}

/// A message that throws from the copy or move at which `fuse` reaches zero.
struct Brittle {
  Brittle(int content, int& moves_left) noexcept : value(content), fuse(&moves_left) {}
  Brittle(const Brittle& other) : value(other.value), fuse(other.fuse) { burn(); }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): throwing is its purpose.
  Brittle(Brittle&& other) : value(other.value), fuse(other.fuse) {
    burn();
    other.value = 0;
  }
  void burn() const {
    if (--*fuse == 0) throw Boom();
  }

  int value;
  int* fuse;
};

/// Leaves `handle` moved from.
template <class T>
T& emptied(T& handle) {
  [[maybe_unused]] const T taker = std::move(handle);
  return handle;  // NOLINT(bugprone-use-after-move): that is what is tested.
}

class WaitsTest : public JobTest {
 public:
  /// Starts a job that awaits `awaitable`, and logs `NAME RESULT` or `NAME caught ERROR`.
  template <class X>
  Job<> awaiting(const char* name, X awaitable) {
    return running(name, logged(name, std::move(awaitable)));
  }
  Job<> running(const char* name, Task<> task) {
    return start({.key = name}, [body = std::move(task)](Ctx) mutable { return std::move(body); });
  }

 private:
  template <class X>
  Task<> logged(std::string name, X awaitable) {
    try {
      if constexpr (std::is_void_v<decltype(as_wait(std::move(awaitable)).take())>) {
        co_await awaitable;
        log(name + " done");
      } else {
        const auto result = co_await awaitable;
        log(name + " " + text_of(result));
      }
    } catch (...) {
      log(name + " caught " + caught());
    }
  }
};

}  // namespace waits_fixture
