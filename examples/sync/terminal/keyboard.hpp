#pragma once

#include <termios.h>

#include <functional>
#include <optional>
#include <thread>

#include "disk/posix.hpp"

namespace solo_sync {

/// Watches, on a thread of its own, for key presses and for signals that ask the program to end.
/// While it lives, the terminal neither echoes keys nor waits for Enter.
///
/// Create it before any other thread: it blocks those signals, and later threads inherit that.
class Keyboard {
 public:
  /// Both are called on the watching thread.
  struct Handlers {
    std::function<void(char key)> on_key;
    std::function<void(int signal)> on_interrupt;
  };

  explicit Keyboard(Handlers handlers);
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

 private:
  void watch(const std::stop_token& stop);
  bool take_terminal();

  Handlers handlers_;
  Descriptor signals_;
  Descriptor wake_;
  std::optional<termios> original_mode_;
  std::jthread thread_;
};

/// Gives the signals that a `Keyboard` blocked their usual effect again, on this thread.
void release_signals();

/// Ends the process by a signal that `Keyboard` caught, so that a calling script stops too.
[[noreturn]] void die_of(int signal);

}  // namespace solo_sync
