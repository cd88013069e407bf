#include "state.hpp"

#include <sstream>

namespace camera {

std::string to_string(const State& state) {
  if (const auto* ready = std::get_if<Ready>(&state)) {
    std::ostringstream text;
    text << "Ready(zoom " << ready->zoom << ", focus " << ready->focus
         << (ready->paused ? ", paused)" : ")");
    return text.str();
  }
  if (const auto* broken = std::get_if<Broken>(&state)) return "Broken(" + broken->reason + ")";
  if (std::holds_alternative<Initial>(state)) return "Initial";
  return std::holds_alternative<Preparing>(state) ? "Preparing" : "Disposed";
}

}  // namespace camera
