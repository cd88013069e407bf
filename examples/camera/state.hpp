#pragma once

#include <string>
#include <variant>

namespace camera {

// [states]
struct Initial {};
struct Preparing {};
struct Ready {
  double zoom = 1;
  double focus = 1;
  bool paused = false;
};
struct Broken {
  std::string reason;
};
struct Disposed {};

using State = std::variant<Initial, Preparing, Ready, Broken, Disposed>;
// [/states]

std::string to_string(const State& state);

}  // namespace camera
