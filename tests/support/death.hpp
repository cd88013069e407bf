#pragma once

#include <csignal>
#include <cstdio>
#include <cstring>

#ifndef _WIN32
#include <unistd.h>
#endif

#include "support/sanitizer.hpp"

namespace support {

/// Prints whatever `text` holds at the time, if the process crashes or `die_after` ends it.
inline void print_on_death(const char* text) {
  static const char* last_words = nullptr;
  last_words = text;
  static constexpr auto print = [] {
#ifdef _WIN32
    std::fputs(last_words, stderr);
#else
    [[maybe_unused]] const auto written =
        ::write(STDERR_FILENO, last_words, std::strlen(last_words));
#endif
  };
  const auto die = [](int signal) {
    print();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  std::signal(SIGABRT, die);
#ifndef _WIN32
  std::signal(SIGALRM, die);
#endif
  if (!call_on_sanitizer_death(print)) std::signal(SIGSEGV, die);
}

/// Replaces the limit before it, and 0 sets none. On Windows only the test's timeout ends a hang.
inline void die_after([[maybe_unused]] unsigned seconds) {
#ifndef _WIN32
  ::alarm(seconds);
#endif
}

}  // namespace support
