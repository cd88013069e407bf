#include "terminal/ending.hpp"

#include <exception>
#include <iostream>

#include "terminal/display.hpp"
#include "terminal/keyboard.hpp"

namespace solo_sync {

Ending show_usage(const char* usage, bool was_asked_for) {
  (was_asked_for ? std::cout : std::cerr) << usage;
  return {was_asked_for ? Ending::success : Ending::refused};
}

int exit_status_of(const std::function<Ending()>& program) {
  try {
    const Ending ending = program();
    if (ending.signal != 0) die_of(ending.signal);
    release_signals();
    std::cout << ending.last_words;
    return ending.status;
  } catch (const std::exception& error) {
    release_signals();
    std::cerr << error_line(error.what());
    return Ending::refused;
  }
}

}  // namespace solo_sync
